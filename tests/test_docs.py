"""The docs name every command and option, their links lead somewhere, and their Python runs.

After changing a command, rewrite the reference with `python tests/test_docs.py`.
"""

import re
import shutil
from pathlib import Path

import click
import pytest

from askwise.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
REFERENCE = ROOT / "docs" / "commands.md"
PREAMBLE = """# Commands

This page is each command's `--help`. With no `TABLE`, a command uses the built-in computers;
`TABLE` may also be a [task file](task-file.md). `--json` prints one object and nothing else on
standard output. A failure prints one line on standard error and exits non-zero.
"""


def sections(command, name, parent=None):
    context = command.context_class(command, parent, name, **command.context_settings)
    context.terminal_width = 96
    if isinstance(command, click.Group):
        for child in command.list_commands(context):
            yield from sections(command.get_command(context, child), child, context)
    else:
        yield f"\n## {context.command_path}\n\n```text\n{command.get_help(context)}\n```\n"


def reference():
    return PREAMBLE + "".join(sections(main, "askwise"))


def test_the_reference_is_every_commands_help():
    assert REFERENCE.read_text() == reference()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


@pytest.mark.parametrize(
    ("name", "writes"), [("python", "report.html"), ("task-file", "bikes.toml"), ("language", "")]
)
def test_the_examples_run(name, writes, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "docs" / "bikes.csv", ".")
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / f"{name}.md").read_text(), re.S)
    assert examples
    exec("\n".join(examples), {})
    assert Path(writes).exists()


if __name__ == "__main__":
    REFERENCE.write_text(reference())

"""Runs the tutorial's commands, and checks what it says that they print."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

DOCS = Path(__file__).parents[1] / "docs"


def test_the_tutorial(tmp_path):
    shutil.copy(DOCS / "bikes.csv", tmp_path)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    shell = {"cwd": tmp_path, "env": os.environ | {"PATH": path}, "text": True}
    steps = re.findall(r"```sh\n(.*?)```\n\n(.*?)\n\n", (DOCS / "tutorial.md").read_text(), re.S)
    url, checked = "", []
    with ExitStack() as stack:
        for commands, prose in steps:
            if commands.startswith("askwise serve"):
                arguments = commands.replace("8000", "0").split()
                server = subprocess.Popen(arguments, stdout=subprocess.PIPE, **shell)
                stack.enter_context(server)
                stack.callback(server.terminate)
                url = re.search(r"http://[\d.:]+", server.stdout.readline())[0]
                continue
            script = commands.replace("http://127.0.0.1:8000", url)
            output = subprocess.check_output(["bash", "-eo", "pipefail", "-c", script], **shell)
            assert "depot" not in output or "inspect" in script
            for promised in re.findall(r"(?:told:|offer is the) `(.*?)`", prose):
                assert promised in output
                checked.append(promised)
    assert len(checked) == 3

"""How many of callers' questions get the right one of a shop's own answers.

    python benchmarks/faq.py ENTRIES.toml QUESTIONS.txt [--misses]

ENTRIES holds `[[faq]]` entries, which are added to the built-in task. Each line of QUESTIONS is
`N :: question`, where N is the right entry from 1, or 0 if there is none.
"""

import sys
from collections import Counter
from pathlib import Path

from askwise.runtime.language import Language
from askwise.runtime.task import load


def main(entries: str, questions: str, *options: str) -> None:
    language, counts = Language(*load(entries)), Counter()
    for line in Path(questions).read_text("utf-8").splitlines():
        entry, _, question = line.partition(" :: ")
        answer = next((act.index for act in language.parse(question) if act.type == "faq"), 0)
        right = answer == int(entry)
        counts.update(questions=1, answerable=entry != "0")
        counts.update(answered=right and answer > 0, wrong=not right and answer > 0)
        if options and not right:
            print(f"  {question}: entry {answer}, and not {entry}")
    print(f"{counts['answered']} of {counts['answerable']} answerable questions got their entry.")
    print(f"{counts['wrong']} of all {counts['questions']} got a wrong one.")


if __name__ == "__main__":
    main(*sys.argv[1:])

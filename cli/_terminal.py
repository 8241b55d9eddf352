"""A call at the terminal, for `askwise dial` and `askwise console`."""

import io
import sys

import click

from askwise.voicexml.results import RecognitionResult
from askwise.voicexml.typed import read_line


class Terminal:
    """The caller at the keyboard, or at the other end of a pipe."""

    def __init__(self) -> None:
        self._mistyped = False
        if isinstance(sys.stdin, io.TextIOWrapper) and not sys.stdin.isatty():
            sys.stdin.reconfigure(encoding="utf-8-sig", errors="replace", newline=None)

    def hear(self, prompt: str) -> None:
        click.echo(f"{click.style('System:', bold=True)} {plain(prompt)}")

    def notice(self, event: str) -> None:
        if not event.startswith("connection."):
            click.secho(f"({plain(event)})", dim=True)

    def answer(self) -> list[RecognitionResult] | None:
        while True:
            try:
                line = input("Caller: ")
            except (EOFError, KeyboardInterrupt):
                click.echo()
                return None
            if not sys.stdin.isatty():
                click.echo(plain(line))
            try:
                return read_line(line)
            except ValueError as error:
                self._mistyped = True
                click.echo(error, err=True)

    def check_script(self) -> None:
        """Fail once a piped call is over, if it left out a line, since no person saw that."""
        if self._mistyped and not sys.stdin.isatty():
            raise ValueError("the call went on without a line that was mistyped")


def plain(text: str) -> str:
    """Text that cannot steer the terminal."""
    return "".join(char if char.isprintable() else " " for char in text).strip()

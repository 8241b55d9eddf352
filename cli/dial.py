"""`askwise dial`: call a server as a voice browser would, with typing in place of speech."""

import json
from importlib.util import find_spec
from urllib.parse import urlsplit

import click

from askwise.cli._terminal import Terminal, plain
from askwise.voicexml.typed import SYNTAX

HELP = f"""Call a running server as a text-mode VoiceXML browser.

URL is the first document, such as http://127.0.0.1:8000/voice. What you type is matched against
the grammars that the server sends. Each line is one turn:

{SYNTAX}
"""


@click.command(help=HELP)
@click.argument("url")
@click.option("--trace", is_flag=True, help="Print each document and submission on standard error.")
def dial(url: str, trace: bool) -> None:
    if find_spec("quickjs") is None:
        raise ValueError("dial runs scripts in QuickJS: install it with `pip install '.[dial]'`")
    from askwise.voicexml.browser import Browser, web

    def fetch(url: str, form: bytes | None, media_type: str) -> tuple[str, bytes]:
        click.echo(f"GET {url}" if form is None else f"POST {url}\n{form.decode()}", err=True)
        url, body = web.fetch(url, form, media_type)
        if "voicexml" in media_type:
            click.echo(body, err=True)
        return url, body

    parts = urlsplit(url if "://" in url else f"http://{url}")
    if not parts.path or parts.path.endswith("/"):  # the address of the web phone
        parts = parts._replace(path=parts.path.rstrip("/").removesuffix("/voice") + "/voice")
    terminal = Terminal()
    ending = Browser(terminal, fetch if trace else web.fetch).call(parts.geturl())
    outcome = {
        "exit": "the call ended",
        "hangup": "you hung up",
        "transfer": f"transferred to {ending.to}",
        "return": f"returned {json.dumps(ending.event or ending.returned, ensure_ascii=False)}",
    }
    click.secho(f"({plain(outcome[ending.how])})", dim=True)
    terminal.check_script()

"""For other WSGI servers: `ASKWISE_MODEL=shop.askwise gunicorn askwise.runtime.server.wsgi:app`"""

import os

from click import BOOL, IntRange

from askwise.runtime.server.app import LOG, create_app
from askwise.runtime.server.exchange import EXPIRY
from askwise.runtime.task import read_task


def _setting(name: str) -> str:
    return os.environ.get(f"ASKWISE_{name}", "")


if not _setting("MODEL"):
    raise ValueError("set ASKWISE_MODEL to the path of a model file")

app = create_app(
    _setting("MODEL"),
    log=None if BOOL(_setting("NO_LOG")) else _setting("LOG") or LOG,
    speech=_setting("SPEECH_MODEL") or BOOL(_setting("SPEECH")),
    webhook=_setting("WEBHOOK") or None,
    platform=read_task(_setting("PLATFORM")).voicexml if _setting("PLATFORM") else None,
    expiry=IntRange(1)(_setting("EXPIRY") or EXPIRY),
)

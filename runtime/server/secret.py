"""The secrets that the servers started in one folder share."""

import base64
import os
import secrets
import tempfile
from pathlib import Path

SECRET_FILE = Path(".askwise-secret")
WEBHOOK_SECRET_FILE = Path(".askwise-webhook-secret")


def default_secret() -> str:
    """The secret that seals the calls' state."""
    return _shared("ASKWISE_SECRET", SECRET_FILE, secrets.token_urlsafe(32))


def default_webhook_secret() -> str:
    """The secret that signs picks, in the form that Standard Webhooks libraries take."""
    fresh = "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
    return _shared("ASKWISE_WEBHOOK_SECRET", WEBHOOK_SECRET_FILE, fresh)


def _shared(variable: str, file: Path, fresh: str) -> str:
    """The environment variable, or else the file, to which the first server writes `fresh`."""
    if secret := os.environ.get(variable):
        return secret
    try:
        if not file.exists():
            with tempfile.NamedTemporaryFile("w", dir=".", prefix=file.name) as draft:
                print(fresh, file=draft, flush=True)
                os.fsync(draft.fileno())
                os.link(draft.name, file)  # appears whole, and only for the first comer
    except FileExistsError:
        pass
    except OSError as error:
        raise ValueError(
            f"cannot keep a secret in this folder ({error.strerror}); set {variable}"
        ) from error
    return file.read_text().strip()

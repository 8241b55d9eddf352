"""A call's state travels with the call, signed, so that any worker can take its next turn."""

import base64
import hashlib
import hmac
import logging
import os
import secrets
import tempfile
from pathlib import Path

from msgspec import Struct, msgpack

SECRET_FILE = Path(".askwise-secret")
STRONG = 16  # characters


class Ticket(Struct, array_like=True, gc=False):
    """Where a call stands. Nothing in it depends on when or where its turn was answered."""

    call: str
    expires: int  # Unix time; set once, when the call starts
    model: str  # the fingerprint of the model that wrote `state`
    release: str  # and the version of askwise
    number: int  # caller turns so far
    turn: int  # tells apart the answers to one prompt
    state: bytes  # empty once the call has ended


class Signer:
    """Writes tickets as URL-safe text that nobody without the secret can make or alter."""

    def __init__(self, secret: str, token: str | None = None) -> None:
        if not secret:
            raise ValueError(f"the secret is empty; delete {SECRET_FILE} or set ASKWISE_SECRET")
        if len(secret) < STRONG:
            logging.getLogger("askwise").warning("the secret is short enough to be guessed")
        # A ticket stands in for the token, so one from a server with another token must not pass.
        key = hashlib.blake2b(msgpack.encode(["ticket 1", secret, token])).digest()
        self._mac = hashlib.blake2b(key=key, digest_size=16)
        self._decode = msgpack.Decoder(Ticket).decode

    def sign(self, ticket: Ticket) -> str:
        return self._seal(base64.urlsafe_b64encode(msgpack.encode(ticket)).rstrip(b"=")).decode()

    def verify(self, text: str) -> Ticket | None:
        sealed = text.encode(errors="replace")
        payload = sealed.partition(b".")[0]
        if not hmac.compare_digest(sealed, self._seal(payload)):
            return None
        return self._decode(base64.urlsafe_b64decode(payload + b"=="))

    def _seal(self, payload: bytes) -> bytes:
        mac = self._mac.copy()
        mac.update(payload)
        return payload + b"." + mac.hexdigest().encode()


def default_secret() -> str:
    """ASKWISE_SECRET, or else a random secret that the servers started in this folder share."""
    if secret := os.environ.get("ASKWISE_SECRET"):
        return secret
    try:
        if not SECRET_FILE.exists():
            with tempfile.NamedTemporaryFile("w", dir=".", prefix=SECRET_FILE.name) as draft:
                print(secrets.token_urlsafe(32), file=draft, flush=True)
                os.fsync(draft.fileno())
                os.link(draft.name, SECRET_FILE)  # appears whole, and only for the first comer
    except FileExistsError:
        pass
    except OSError as error:
        raise ValueError(
            f"cannot keep a secret in this folder ({error.strerror}); set ASKWISE_SECRET"
        ) from error
    return SECRET_FILE.read_text().strip()

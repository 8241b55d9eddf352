"""Telling Twilio's requests from anyone else's."""

import base64
import hmac
from collections.abc import Iterable
from urllib.parse import urlsplit


def is_signed(signature: str, token: str, url: str, fields: Iterable[tuple[str, str]]) -> bool:
    """Whether this is the token's signature of the URL that Twilio called and the fields posted.

    Twilio signs the URL with its port or without, depending on the kind of request.
    """
    posted = "".join(name + value for name, value in sorted(set(fields)))
    parts = urlsplit(url)
    host = parts.netloc.removesuffix(f":{parts.port}")
    port = parts.port or (443 if parts.scheme == "https" else 80)
    for netloc in (host, f"{host}:{port}"):
        signed = parts._replace(netloc=netloc).geturl() + posted
        expected = base64.b64encode(hmac.digest(token.encode(), signed.encode(), "sha1"))
        if hmac.compare_digest(expected, signature.encode(errors="replace")):
            return True
    return False

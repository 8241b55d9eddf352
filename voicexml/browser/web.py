"""Fetch documents and grammars over HTTP."""

from http.client import HTTPException
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

TIMEOUT = 30  # seconds
MAX_SIZE = 200_000_000  # bytes


def fetch(url: str, form: bytes | None, media_type: str) -> tuple[str, bytes]:
    """GET the URL, or POST a form to it. Gives the URL after redirects, and the body."""
    parts = urlsplit(url)
    place = parts._replace(query="").geturl()  # the query may hold a token
    if parts.scheme not in ("http", "https"):
        raise OSError(f"{place} is not an http:// or https:// URL")
    try:
        with urlopen(Request(url, form, {"Accept": media_type}), timeout=TIMEOUT) as response:
            found, body = response.headers.get_content_type(), response.read(MAX_SIZE + 1)
    except HTTPError as error:
        raise OSError(f"{place} answered {error.code} {error.reason}") from error
    except (OSError, HTTPException, ValueError) as error:
        raise OSError(f"cannot fetch {place}: {getattr(error, 'reason', error)}") from error
    if found != media_type:
        raise OSError(f"{place} is {found}, not {media_type}")
    if len(body) > MAX_SIZE:
        raise OSError(f"{place} is over {MAX_SIZE // 1_000_000} MB")
    return response.url, body

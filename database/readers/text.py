"""From a file's bytes to its text. Letters that are in doubt are refused, and never guessed."""

import re
from itertools import filterfalse, islice

_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
_WESTERN = "Windows-1252"
# Encodings that are not read, each with the multiple of Western's score that puts a file in doubt.
# The library tells the first from Western badly, and takes a curly apostrophe for a Mac letter.
_RIVALS = {"Windows-1250": 0.6, "Windows-1251": 1.0, "MacRoman": 2.0}
_MOJIBAKE = re.compile("Ã[\xa0-\xbf\u0152-\u2122]|Â[\xa0-\xbf]|â€")
_SAMPLE = 2000  # lines, and words, that the library is shown


def decode(data: bytes) -> str:
    """Text in Unicode or in the Western Windows encoding, which covers Latin-1."""
    import chardet

    # The library reads only the start of what it is given, and a plain line tells it nothing.
    wide = b"\0" in data[:1000]
    lines = [] if wide else islice(filterfalse(bytes.isascii, data.splitlines()), _SAMPLE)
    sample = b"\n".join(lines) or data
    encoding = chardet.detect(sample, include_encodings=(*_UNICODE, _WESTERN))["encoding"]
    if encoding is None:
        raise ValueError("it is not text, a workbook or a SQLite database")
    try:
        text = data.decode(encoding).lstrip("\ufeff")
    except UnicodeDecodeError as error:
        raise ValueError("its text is in an unknown encoding; save it as UTF-8") from error
    if encoding.lower() in _UNICODE or text.isascii():
        return text
    if garbled := _MOJIBAKE.search(text):
        line = text.count("\n", 0, garbled.start()) + 1
        raise ValueError(f"line {line} is in UTF-8 and others are not; save all of it as UTF-8")
    words = [word for word in re.split(rb"[\s,;|]", sample) if re.fullmatch(rb"\D{2,}", word)]
    for rival in _RIVALS:
        _rule_out(rival, words)
    return text


def _rule_out(rival: str, words: list[bytes]) -> None:
    """Refuse unless the library prefers Western on the words that a rival reads otherwise."""
    import chardet

    disputed = [word for word in words if word.decode(rival, "replace") != word.decode(_WESTERN)]
    if not disputed:
        return
    sample = b"".join(word + b" " for word in disputed[:_SAMPLE])
    guesses = chardet.detect_all(sample, True, include_encodings=(_WESTERN, rival))
    scores = {guess["encoding"]: guess["confidence"] for guess in guesses}
    if scores.get(rival, 0) > _RIVALS[rival] * scores.get(_WESTERN, 0):
        one, other = disputed[0].decode(_WESTERN), disputed[0].decode(rival, "replace")
        raise ValueError(f"its letters are in doubt: {one} may be {other}; save it as UTF-8")

"""Writing a result: whole or not at all, and never over a file of another kind."""

import os
from pathlib import Path

HTML = b"<!doctype html>"


def protect(output: str | Path, mark: bytes, *inputs: str | Path | None) -> None:
    """Refuse an output that cannot be written, or a file there that does not start with `mark`."""
    output = Path(output)
    if any(path and Path(path).resolve() == output.resolve() for path in inputs):
        raise ValueError(f"{output} is given twice: writing it would lose what it holds")
    if output.is_dir() or not os.access(output if output.exists() else output.parent, os.W_OK):
        raise ValueError(f"cannot write {output}: no such folder, or no permission")
    if output.is_file() and not (mark == HTML and output.suffix.lower() in (".html", ".htm")):
        with output.open("rb") as file:
            if file.read(len(mark)) not in (b"", mark):
                raise ValueError(f"{output} is another kind of file, so it will not be replaced")


def write(output: str | Path, mark: bytes, data: bytes, private: bool = False) -> None:
    """What quotes callers is `private`: readable by its owner only, as the call log is."""
    protect(output := Path(output), mark)
    if output.exists() and not output.is_file():  # such as /dev/stdout
        output.write_bytes(data)
        return
    output = output.resolve()  # a link stays a link
    draft = output.with_name(f"{output.name}.part")
    try:
        draft.unlink(missing_ok=True)  # or it would keep its mode
        draft.touch(0o600 if private else 0o666)
        draft.write_bytes(data)
        draft.replace(output)
    finally:
        draft.unlink(missing_ok=True)

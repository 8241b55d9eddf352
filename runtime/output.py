"""Writing a result: whole or not at all, and never over a file of another kind."""

import glob
import os
import secrets
import shutil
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
    output = Path(output)
    protect(output, mark)
    if output.exists() and not output.is_file():  # such as /dev/stdout
        output.write_bytes(data)
    else:
        replace_file(output, data, private)


def replace_file(path: Path, data: bytes, private: bool = False) -> None:
    """Put `data` at `path` in one step. A full disk or a kill leaves the file as it was."""
    target = path.resolve()  # a link stays a link
    for abandoned in target.parent.glob(f".{glob.escape(target.name)}.*.part"):
        abandoned.unlink(missing_ok=True)
    draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}.part")
    try:
        draft.touch(0o600 if private else 0o666, exist_ok=False)
        with draft.open("wb") as file:
            if target.exists() and not private:
                shutil.copymode(target, draft)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)

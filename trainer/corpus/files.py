"""Versioned JSON files, with errors that name the file."""

from pathlib import Path
from typing import TypeVar

import msgspec

VERSION = 1
T = TypeVar("T")


class Stamp(msgspec.Struct):
    """What every file of ours starts with."""

    version: int = VERSION
    format: str = ""


def decode(data: bytes, shape: type[T], where: object) -> T:
    """Parse JSON of a known shape. If that has a version, a newer one is refused first."""
    try:
        text = data.decode("utf-8-sig")
        versioned = "version" in getattr(shape, "__struct_fields__", ())
        if versioned and msgspec.json.decode(text, type=Stamp).version > VERSION:
            raise ValueError("written by a newer askwise; upgrade to read it")
        return msgspec.json.decode(text, type=shape)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{where}: {error}") from error


def load(path: str | Path, shape: type[T], name: str, command: str) -> T:
    """Read the file that `save` wrote under this format's name."""
    data, where = Path(path).read_bytes(), f"cannot read {path} as a file from `askwise {command}`"
    if decode(data, Stamp, where).format != name:
        raise ValueError(f"{path} was not written by `askwise {command}`")
    return decode(data, shape, where)


def save(path: str | Path, content: msgspec.Struct, name: str) -> None:
    stamped = {"format": name, "version": VERSION} | msgspec.to_builtins(content)
    write_file(path, msgspec.json.format(msgspec.json.encode(stamped), indent=1) + b"\n")


def protect(output: Path, *inputs: Path | None) -> None:
    """Refuse, before any work, an output that cannot be written or would destroy data."""
    if any(path and path.resolve() == output.resolve() for path in inputs):
        raise ValueError(f"{output} is given twice: writing it would lose what it holds")
    if not output.parent.is_dir():
        raise ValueError(f"cannot write {output}: there is no folder {output.parent}")
    if output.is_file():
        with output.open("rb") as file:
            if file.read(16) == b"SQLite format 3\0":
                raise ValueError(f"{output} is a model, log or database; it will not be replaced")


def write_file(path: str | Path, data: bytes) -> None:
    """Replace a file whole or not at all."""
    path = Path(path)
    if path.exists() and not path.is_file():  # such as /dev/stdout
        path.write_bytes(data)
        return
    path = path.resolve()  # a link stays a link
    draft = path.with_name(f"{path.name}.part")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)

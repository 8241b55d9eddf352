"""A model: one SQLite file with the catalogue, the task, the policy and how it was trained."""

import hashlib
import io
import os
import sqlite3
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np
from sqlite_utils import Database

from askwise.database.catalogue import Catalogue
from askwise.database.storage import load_catalogue, pack_facts, save_catalogue
from askwise.runtime.dialogue.policy import KINDS, Policy
from askwise.runtime.output import replace_file
from askwise.runtime.sqlite_files import uri
from askwise.runtime.task import Task

APPLICATION = int.from_bytes(b"AskM")  # SQLite's `application_id`
FORMAT = 2  # SQLite's `user_version`


class Training(msgspec.Struct, frozen=True):
    """How a policy was made. Nothing here depends on the machine or on the number of jobs."""

    seed: int
    dialogues: int
    curve: list[tuple[int, float]]  # dialogues so far, and the mean cost of a call at that point
    errors: dict[str, float]  # for each slot, how often its values were misheard or lost
    dont_care: dict[str, float]  # and how often callers had no wish for it


class Restocked(msgspec.Struct, frozen=True):
    """The table that a model's rows came from, where that was given without a task file."""

    table: str  # the file's name
    place: str  # a digest of its path, since files in two folders may share a name
    replaced: tuple[str, ...]  # the names of the tables before it, back to the task's own


@dataclass(frozen=True, eq=False)
class Model:
    """All that a server needs to answer calls."""

    catalogue: Catalogue
    task: Task
    policy: Policy
    training: Training
    restocked: Restocked | None = None  # it changes no answer, so it is in neither fingerprint

    @property
    def learner(self) -> str:
        return KINDS[self.policy.kind]

    @cached_property
    def fingerprint(self) -> str:
        """Differs between any two models that might answer a call differently."""
        about, arrays = self._parts()
        digest = hashlib.blake2b(msgspec.json.encode([about, arrays]), digest_size=8)
        for column in self.catalogue.columns.values():
            texts, cells = column.written
            digest.update(msgspec.json.encode([column.name, column.role, texts]))
            digest.update(cells.tobytes())
        digest.update(pack_facts(self.catalogue))
        return digest.hexdigest()

    @cached_property
    def state_fingerprint(self) -> str:
        """Equal for models that can carry on each other's calls.

        A call's state depends on the policy and on what the columns are, not on rows or wordings.
        """
        about, arrays = self._parts()
        columns = [(c.name, c.kind, c.role, c.unit) for c in self.catalogue.columns.values()]
        slots = [slot.name for slot in self.catalogue.slots]
        parts = [FORMAT, about["learner"], about["thresholds"], arrays, columns, slots]
        return hashlib.blake2b(msgspec.json.encode(parts), digest_size=8).hexdigest()

    def save(self, path: str | Path) -> None:
        """Write the file whole or not at all."""
        check_target(Path(path).resolve())
        about, arrays = self._parts()
        if self.restocked:
            about["restocked"] = msgspec.json.encode(self.restocked).decode()
        with closing(Database(memory=True)) as db:
            db.execute(f"pragma application_id = {APPLICATION}")
            db.execute(f"pragma user_version = {FORMAT}")
            save_catalogue(self.catalogue, db)
            db.table("about").insert_all({"key": k, "json": v} for k, v in about.items())
            db.table("policy").insert_all({"name": k, "npy": v} for k, v in arrays.items())
            replace_file(Path(path), db.conn.serialize())

    @classmethod
    def load(cls, path: str | Path) -> Self:
        path = Path(path)
        version = _version(path)
        if version is None:
            raise ValueError(f"{path} is not an askwise model")
        if version > FORMAT:
            raise ValueError(
                f"{path} is from a newer askwise (format {version}): upgrade to use it"
            )
        try:
            with closing(sqlite3.connect(f"{uri(path.resolve())}?mode=ro", uri=True)) as file:
                pages = "select page_count * page_size from pragma_page_count, pragma_page_size"
                if file.execute(pages).fetchone()[0] > path.stat().st_size:
                    raise ValueError("its end is missing")
                return cls._read(Database(file, execute_plugins=False))
        except (sqlite3.Error, ValueError, KeyError, TypeError, EOFError) as error:
            raise ValueError(f"{path} is truncated or damaged ({error})") from error

    @classmethod
    def _read(cls, db: Database) -> Self:
        about = dict(db.execute("select key, json from about"))
        arrays = {
            name: np.load(io.BytesIO(npy), allow_pickle=False)
            for name, npy in db.execute("select name, npy from policy")
        }
        thresholds = msgspec.json.decode(about["thresholds"], type=dict[str, float])
        policy = Policy.restore(msgspec.json.decode(about["learner"]), thresholds, arrays)
        catalogue = load_catalogue(db)
        policy.check(len(catalogue.slots))
        task = msgspec.json.decode(about["task"], type=Task)
        training = msgspec.json.decode(about["training"], type=Training)
        restocked = msgspec.json.decode(about.get("restocked", "null"), type=Restocked | None)
        return cls(catalogue, task, policy, training, restocked)

    def _parts(self) -> tuple[dict[str, str], dict[str, bytes]]:
        learner, thresholds, parts = self.policy.stored()
        about: dict[str, Any] = {
            "learner": learner,
            "task": self.task,
            "training": self.training,
            "thresholds": thresholds,
        }
        arrays = {}
        for name, value in parts.items():
            np.save(npy := io.BytesIO(), value)
            arrays[name] = npy.getvalue()
        return {key: msgspec.json.encode(value).decode() for key, value in about.items()}, arrays


def check_target(path: Path) -> None:
    """Refuse a place where a model cannot go, or would destroy a file of another kind."""
    if not path.parent.is_dir() or not os.access(path.parent, os.W_OK):
        raise ValueError(f"cannot write {path}: {path.parent} is not a folder open for writing")
    if path.exists() and path.stat().st_size and _version(path) is None:
        raise ValueError(f"{path} is not an askwise model, so it will not be overwritten")


def _version(path: Path) -> int | None:
    """The format of a model file, from SQLite's header. None for any other file."""
    with path.open("rb") as file:
        header = file.read(72)
    ours = header.startswith(b"SQLite format 3\0") and int.from_bytes(header[68:]) == APPLICATION
    return int.from_bytes(header[60:64]) if ours else None

"""Erasing old calls, with their picks, so that no trace of them stays in the files."""

import time
from pathlib import Path

from msgspec import json

from askwise.runtime.calllog import schema
from askwise.runtime.calllog.reader import log_files
from askwise.runtime.picks.outbox import Outbox
from askwise.runtime.sqlite_files import scrub

BATCH = 500  # calls in a transaction, so that servers can write in between


def prune_calls(path: str | Path, days: float, undelivered_too: bool = False) -> int:
    """Erase the calls that began over `days` ago, and count them. Servers can keep running.

    A call whose pick has not reached the webhook stays, unless `undelivered_too`.
    """
    end = _first_kept(days)
    kept = json.encode(Outbox(path).erase(end, undelivered_too)).decode()
    old = "call < ? and call not in (select value from json_each(?))"
    erased = set()
    for file in log_files([path]):
        with schema.opened(file) as db:
            found = db.execute(
                f"select distinct call from turns where {old} order by 1", (end, kept)
            )
            calls = [call for (call,) in found]
            for bound in (*calls[BATCH::BATCH], end):
                for table in ("turns", "hangups"):
                    db.execute(f"delete from {table} where {old}", (bound, kept))
            scrub(db, file)
            erased.update(calls)
    return len(erased)


def overdue_picks(path: str | Path, days: float) -> int:
    """How many picks are old enough to be pruned, and still there."""
    return sum(pick.call < _first_kept(days) for pick in Outbox(path).read())


def _first_kept(days: float) -> str:
    return schema.call_prefix(time.time() - days * 86400 + 1)  # an ID holds whole seconds

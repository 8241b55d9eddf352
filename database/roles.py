"""Which column names a row, which are worth asking about, and which are only answered."""

from collections.abc import Collection, Sequence

from askwise.database.catalogue import Column, Role

MAX_SLOTS = 32


def assign_roles(columns: Sequence[Column], slots: Collection[str] | None) -> dict[str, Role]:
    roles: dict[str, Role] = {c.name: "answer" if c.kind == "text" else "filter" for c in columns}
    if "name" in roles:
        roles["name"] = "name"
    asked = slots or [name for name, role in roles.items() if role == "filter"][:8]
    return roles | dict.fromkeys(asked, "ask")

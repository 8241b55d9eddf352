"""The task file: which table, what to ask, how to say it, and the world to train in."""

from askwise.runtime.settings import Caller, Cost, Recognizer, Settings


class ColumnSettings(Settings, frozen=True):
    """What the table cannot tell about one column."""

    label: str | None = None  # its name as said aloud; the catalogue's `Column.label` holds it
    aliases: tuple[str, ...] = ()  # other names that callers give it
    question: str | None = None  # how to ask for it
    synonyms: dict[str, tuple[str, ...]] = {}  # for a value, other ways to say it


class Task(Settings, frozen=True):
    """Everything that a user can set."""

    table: str | None = None  # relative to the task file; the built-in computers if unset
    noun: str | None = None  # what one row is
    slots: tuple[str, ...] | None = None  # the columns to ask about
    hidden: tuple[str, ...] = ()  # columns that stay out of the model
    operator: str | None = None  # where to transfer a call: a `tel:` or `sip:` URI
    columns: dict[str, ColumnSettings] = {}
    wordings: dict[str, str] = {}  # prompts to replace
    cost: Cost = Cost()
    caller: Caller = Caller()
    recognizer: Recognizer = Recognizer()

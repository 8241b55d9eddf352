"""The state of one pass over a sentence's symbols, from left to right."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Literal, TypeAlias

from askwise.database.catalogue import Column
from askwise.runtime.dialogue.acts import CallerAct, CallerActType, SystemAct
from askwise.runtime.language.english import Symbol
from askwise.runtime.language.understanding.context import END
from askwise.runtime.language.understanding.doubts import asked
from askwise.runtime.language.understanding.quantities import Quantities

Op: TypeAlias = Literal["at_least", "at_most", "about"] | None

BOUNDS: dict[str, tuple[Op, bool]] = {  # each kind's op, and whether it is strict
    "at_least": ("at_least", False),
    "at_most": ("at_most", False),
    "over": ("at_least", True),
    "under": ("at_most", True),
    "about": ("about", False),
}
TRAILING = {  # the same for bounds that follow their number
    "or_more": "at_least",
    "or_less": "at_most",
    "or_so": "about",
    "plus": "at_least",
    "too_little": "over",
}
OPPOSITE = {"over": "at_most", "under": "at_least", "at_least": "under", "at_most": "over"}
AMOUNTS = frozenset({"number", "between", "minus", *BOUNDS})  # what can begin an amount
MENTIONS = AMOUNTS | {"value"}
_CLAIMANTS = MENTIONS | {"indifferent", "any"}
_REFUSING = ("rejected", "too_little")
NEGATIVE = ("not", "except")
REACH = 12  # no rule looks further than this, so the time is linear


class Reading:
    """Words such as "not", "under" and a column's name wait here for what they apply to."""

    def __init__(
        self,
        columns: Mapping[str, Column],
        quantities: Quantities,
        symbols: list[Symbol],
        prompt: SystemAct,
        clean: bool,
    ) -> None:
        self.columns, self.quantities, self.prompt = columns, quantities, prompt
        self.symbols, self.at = symbols + [END] * 4, 0
        self.asked = asked(prompt)
        self.clean = clean  # every word of the sentence is known
        self.acts: list[CallerAct] = []
        self.fallback: list[CallerAct] = []  # what the sentence means if it has no surer act
        self.leanings: list[tuple[CallerAct, bool]] = []  # each `prefer`, and whether it is firm
        self.named: list[Symbol] = []  # columns that no value has claimed yet
        self.mode = ""  # the kind of the symbol that governs what follows: "not", "question", ...
        self.bound: Symbol | None = None
        self.correcting = False  # the next value replaces the last of its column
        self.adding = False  # "too" or the like: a value joins the one held
        self.pointing = False  # "the" came before a value, which may pick a row on offer

    def take(self) -> Symbol:
        self.at += 1
        return self.symbols[self.at - 1]

    def peek(self, ahead: int = 0) -> str:
        """The kind of the next symbol, or of one further on. -2 is the one before the current."""
        return self.symbols[self.at + ahead].kind

    def distance(self, skipping: Iterable[str]) -> int:
        """How many of the next symbols are of these kinds."""
        ahead = 0
        while ahead < REACH and self.peek(ahead) in skipping:
            ahead += 1
        return ahead

    def add(self, kind: CallerActType, names: Iterable[str]) -> None:
        """One act for each column. Only a column that can be constrained can be let go."""
        for name in names:
            if kind == "request" or self.columns[name].role != "answer":
                self.acts.append(CallerAct(kind, name))

    def suppose(self, kind: CallerActType) -> None:
        self.fallback.append(CallerAct(kind))

    def likeliest(self, names: Sequence[str]) -> Sequence[str]:
        """The one of these columns that was just asked about, or else all of them."""
        return names if len(names) < 2 else [name for name in names if name in self.asked] or names

    def whole_name(self, symbol: Symbol) -> Symbol:
        """Take in the words that go on naming a column: "city" and "MPG" say more than either."""
        while self.peek(gap := int(self.peek() == "the")) == "column":
            other = self.symbols[self.at + gap]
            shared = tuple(name for name in symbol.columns if name in other.columns)
            if not shared and (gap or not other.doubt or len(other.columns) == 1):
                break
            doubt = min(symbol.doubt, other.doubt)
            symbol = Symbol("column", doubt, shared or symbol.columns, grade=symbol.grade)
            self.at += gap + 1
        return symbol

    def claim(self, fits: Callable[[str], bool]) -> Symbol | None:
        """The name of a fitting column that stands just before a value, or just after it."""
        if not self.named and self.peek() not in ("the", "column"):
            return None
        before = self.named[-1] if self.named else END
        earlier = tuple(filter(fits, before.columns))
        start = self.at
        self.at += self.peek() == "the"
        if self.peek() == "column":
            after = self.whole_name(self.take())
            later = tuple(filter(fits, after.columns))
            shared = tuple(name for name in later if name in earlier)
            # In "memory 16 disk 512", "disk" has a value of its own to wait for.
            if later and (shared or not earlier or self.peek() not in _CLAIMANTS):
                del self.named[len(self.named) - bool(earlier) :]
                return Symbol("column", columns=shared or later, grade=after.grade)
        self.at = start
        return Symbol("column", columns=earlier, grade=self.named.pop().grade) if earlier else None

    def trailing(self, numeric: bool = True) -> Symbol | None:
        """A bound that follows its number: "8 or more", "8 minimum", but not "8, at least 16"."""
        ahead = int(self.peek() in ("pause", "the"))
        kind = self.peek(ahead)
        if numeric and self.symbols[self.at].grade == "complaint":  # "four is too little"
            complaint = self.take()
            return Symbol("over" if complaint.number > 0 else "under", columns=complaint.columns)
        if kind in ("at_least", "at_most", "plus"):
            named = kind != "plus" and self.peek(ahead + 1) == "column"
            if self.peek(ahead + 1 + named) in MENTIONS:
                return None
        elif kind not in TRAILING:
            return None
        self.at += ahead
        return Symbol(TRAILING.get(kind, kind), columns=self.take().columns)

    def mention(self, names: Sequence[str], values: Iterable[str], bound: str = "") -> None:
        """Add the acts for values of one column, as the words before them govern them."""
        slot, slots = (names[0], ()) if len(names) == 1 else (None, tuple(names))
        mode = self.mode
        verdict = self.symbols[self.at]  # "Dell is out", "Dell is too dear"
        refused = mode in NEGATIVE or verdict.kind in _REFUSING or verdict.grade == "complaint"
        if self.correcting and not refused:
            self.correct("inform", slot)
        if verdict.kind == "spent":  # "my Dell broke"
            mode = "past"
        elif (self.peek(-1), verdict.kind) == ("column", "indifferent") and self.peek(1) != "about":
            worded = self.columns[names[0]].kind != "number"
            mode = "drop" if worded else mode  # "a sea view isn't important"
        if mode == "drop":
            self.add("dontcare", names)
        elif mode == "is_it" and self.prompt.rows and self.columns[names[0]].role != "name":
            self.add("request", names)
        elif mode != "past" or refused:
            op, strict = BOUNDS.get(bound, (None, False))
            kind: CallerActType = "deny" if refused and not op else "inform"
            self.acts += [CallerAct(kind, slot, value, op, strict, slots=slots) for value in values]

    def correct(self, kind: CallerActType, slot: str | None) -> None:
        """After "I mean" or the like, take back the latest acts of this kind."""
        if self.correcting:
            latest = self.acts[-REACH:]
            self.acts[-REACH:] = [act for act in latest if (act.type, act.slot) != (kind, slot)]
            self.correcting = False

    def close_list(self, name: str) -> None:
        """An exclusion runs on through "Dell, HP or Acer", but not into "not Dell, HP"."""
        if self.mode not in ("not", "except", "drop", "past"):
            return
        ahead = self.distance(("pause", "value"))
        last = self.symbols[self.at + ahead + 1]
        alike = any(column == name for column, _ in last.values)
        if self.peek(ahead) == "or" or (self.peek(ahead) == "and" and alike):
            self.at += self.peek() == "pause"
        else:
            self.mode = ""

"""From a sentence's symbols, and the prompt that it answers, to the caller's acts."""

from collections.abc import Callable, Sequence
from typing import Literal, TypeAlias, cast

from msgspec.structs import replace

from askwise.database.catalogue import Catalogue, Column
from askwise.runtime.dialogue.acts import COLUMN, CallerAct, CallerActType, SystemAct
from askwise.runtime.language.context import END, asked, settle, wants_yes_or_no
from askwise.runtime.language.english import UNKNOWN, Doubt, Symbol
from askwise.runtime.language.lexicon import Lexicon
from askwise.runtime.language.quantities import Quantities

Bound: TypeAlias = tuple[Literal["at_least", "at_most", "about"] | None, bool]  # op, and strictness

_BOUNDS: dict[str, Bound] = {
    "at_least": ("at_least", False),
    "at_most": ("at_most", False),
    "over": ("at_least", True),
    "under": ("at_most", True),
    "about": ("about", False),
}
_AFTER = {"or_more": "at_least", "or_less": "at_most", "or_so": "about"}
_OPPOSITE = {"over": "at_most", "under": "at_least", "at_least": "under", "at_most": "over"}
_MENTIONS = frozenset({"value", "number", "between", "minus", *_BOUNDS})
_JOINS = ("or", "and", "pause")
_COMMANDS = ("more", "repeat", "help", "restart", "operator", "bye")
_NOTHING = ("none", "no", "nothing")  # values that say that a thing is absent


class Reading:
    """One pass from left to right. Words such as "not" and "under" wait for what they apply to."""

    def __init__(
        self, catalogue: Catalogue, quantities: Quantities, symbols: list[Symbol], prompt: SystemAct
    ) -> None:
        self.columns, self.quantities, self.prompt = catalogue.columns, quantities, prompt
        self.symbols, self.at = [*symbols, END, END], 0
        self.asked = asked(prompt)
        self.acts: list[CallerAct] = []
        self.fallback: list[CallerAct] = []  # what the sentence means if it has no surer act
        self.named: list[Symbol] = []  # columns named, which no value has claimed yet
        self.mode = ""  # the kind of the symbol that governs what follows: "not", "question", ...
        self.bound: Symbol | None = None
        self.correcting = self.definite = False

    def read(self) -> None:
        while (symbol := self.take()) is not END:
            _READERS.get(symbol.kind, Reading.govern)(self, symbol)
        self.pause(END)

    def take(self) -> Symbol:
        self.at += 1
        return self.symbols[self.at - 1]

    def next(self, ahead: int = 0) -> str:
        return self.symbols[self.at + ahead].kind

    def govern(self, symbol: Symbol) -> None:
        if symbol.kind == "question" and self.next() == "end":
            self.fallback.append(CallerAct("repeat"))
        # Two negatives cancel: "nothing but Dell", "not without a CD".
        cancels = self.mode == "not" and symbol.kind == "except"
        self.mode = "" if cancels else symbol.kind

    def pause(self, symbol: Symbol) -> None:
        if self.mode == "not" and symbol.kind == "but" and self.next() == "value":
            pass
        elif self.mode == "not" and self.symbols[self.at - 2].kind == "not":
            self.fallback.append(CallerAct("no"))  # "I don't"
        elif self.mode == "how_much":
            self.request(self.quantities.prices[:1])
        self.mode = ""
        self.bound = self.bound if symbol.kind == "pause" else None

    def skip(self, symbol: Symbol) -> None:
        """The symbol matters only to its neighbours."""

    def aside(self, symbol: Symbol) -> None:
        """Words that mean something only when they are all there is, or between two values."""
        if symbol.kind == "thanks" and self.prompt.type == "answer":
            self.fallback.append(CallerAct("bye"))
        elif symbol.kind == "sorry" and self.at == 1 and self.next(self.next() == "pause") == "end":
            self.fallback.append(CallerAct("repeat"))
        elif symbol.kind == "in_stock" and self.mode == "question" and not self.prompt.rows:
            self.fallback.append(CallerAct("help"))
        elif symbol.kind == "describe" and self.prompt.rows:
            self.fallback.append(CallerAct("request"))
            self.mode = "question"
        elif symbol.kind in ("sorry", "correction"):
            self.correcting, self.mode = bool(self.acts), ""

    def answer(self, symbol: Symbol) -> None:
        """Yes or no."""
        act = CallerAct("yes" if symbol.kind == "yes" and self.mode != "not" else "no")
        if self.named and self.columns[self.named[-1].columns[0]].kind == "flag":
            return
        if act.type == "no" and self.acts and self.acts[-1].value is not None:
            self.correcting = True
        elif (
            not symbol.doubt
            or self.mode == "not"
            or (self.at == 1 and wants_yes_or_no(self.prompt))
        ):
            self.acts.append(act)
        elif self.mode not in ("is_it", "question"):
            self.fallback.append(act)
        self.mode = ""

    def command(self, symbol: Symbol) -> None:
        if symbol.kind == "more" and self.next() == "column":
            if self.numeric(self.symbols[self.at].columns):
                return self.degree(Symbol("degree", number=1, grade="comparative"))
            return self.other(symbol)
        if self.mode == "not":
            self.fallback.append(CallerAct("no"))
        else:
            slight = symbol.doubt or symbol.kind == "help"
            (self.fallback if slight else self.acts).append(
                CallerAct(cast(CallerActType, symbol.kind))
            )
        self.mode = ""
        return None

    def ordinal(self, symbol: Symbol) -> None:
        if self.mode == "not":
            self.fallback.append(CallerAct("no"))
            self.mode = ""
        elif not symbol.doubt or self.prompt.rows or self.prompt.type == "choose":
            self.acts = (
                [act for act in self.acts if act.type != "select"] if self.correcting else self.acts
            )
            slight = symbol.doubt and self.next() in _MENTIONS and not self.definite
            (self.fallback if slight else self.acts).append(
                CallerAct("select", index=int(symbol.number))
            )

    def the(self, symbol: Symbol) -> None:
        self.definite = self.definite or self.next() in ("value", "number", "ordinal")

    def request(self, names: Sequence[str]) -> None:
        self.acts += [CallerAct("request", name) for name in names]

    def enquiry(self, symbol: Symbol) -> None:
        self.request(symbol.columns)
        self.mode = "question"

    def column_name(self) -> Symbol:
        """The column named next, where "city" and "MPG" together say more than either."""
        symbol = self.take()
        while self.next() == "column":
            other = self.symbols[self.at]
            shared = tuple(name for name in symbol.columns if name in other.columns)
            if not shared and (not other.doubt or len(other.columns) == 1):
                break
            symbol = Symbol("column", min(symbol.doubt, other.doubt), shared or symbol.columns)
            self.at += 1
        return symbol

    def column(self, symbol: Symbol) -> None:
        self.at -= 1
        symbol = self.column_name()
        names = [name for name in symbol.columns if name in self.asked] or symbol.columns
        column = self.columns[names[0]]
        valued = self.next() in _MENTIONS and self.next() != "value"
        if self.mode == "how_much" and self.next() == "column":
            self.mode = "question"
        if self.mode in ("question", "how_much", "is_it") and not valued:
            if self.next() == "in_stock" and not self.prompt.rows:
                return
            if self.next() != "indifferent":
                self.request(symbol.columns)
                self.mode = "question"
                return
        if self.mode in ("any", "indifferent", "drop") and not valued:
            self.release(names)
        elif column.kind == "flag" and self.next() != "indifferent":
            refused = self.mode in ("not", "except") or self.next() in ("no", "rejected")
            self.at += self.next() in ("yes", "no", "rejected") and self.next(1) in ("end", "pause")
            self.flag(column, not refused)
            self.mode = self.mode if self.next() == "or" else ""
        elif self.mode in ("not", "except") and self.next() not in _MENTIONS:
            if absent := next(filter(None, map(column.find, _NOTHING)), None):
                self.acts.append(CallerAct("inform", column.name, absent))
            elif self.prompt.slot != COLUMN:
                self.release(names)  # "I have no budget"
            self.mode = ""
        else:
            self.named.append(symbol)

    def flag(self, column: Column, wanted: bool) -> None:
        word = "yes" if wanted else "no"
        self.acts.append(CallerAct("inform", column.name, column.find(word) or word))

    def release(self, names: Sequence[str]) -> None:
        self.acts += [CallerAct("dontcare", name) for name in names]

    def indifference(self, symbol: Symbol) -> None:
        """ "Any", "I don't care" or "forget", with the column before it, after it, or unsaid."""
        ahead = 0
        while (
            self.next(ahead) in ("the", "about", "question", "how_much", "any", "to") and ahead < 4
        ):
            ahead += 1
        following = self.symbols[self.at + ahead]
        if self.mode == "not" and symbol.kind == "any":
            return  # "I don't want any Apples"
        if following.kind == "request" or (
            following.kind == "degree" and following.columns and ahead
        ):
            self.release(following.columns)
            self.at += ahead + 1
        elif following.kind == "column" or (following.kind in _MENTIONS and symbol.kind == "drop"):
            self.at += ahead
            self.mode = symbol.kind
        elif ahead and self.next(ahead - 1) == "how_much":
            self.release(self.asked_or_price())
            self.at += ahead
        elif self.named:
            for named in self.named:
                self.release(
                    [name for name in named.columns if name in self.asked] or named.columns
                )
            self.named = []
        elif self.mode == "not":
            self.fallback.append(CallerAct("no"))  # "don't drop it"
        elif self.next() not in ("value", "number"):
            (self.acts if symbol.kind == "indifferent" else self.fallback).append(
                CallerAct("dontcare")
            )
        if self.mode == "not":
            self.mode = ""

    def asked_or_price(self) -> Sequence[str]:
        return self.numeric(self.asked) or self.quantities.prices[:1]

    def other(self, symbol: Symbol) -> None:
        """ "A different brand" rules out the one on offer."""
        if self.next() != "column":
            if self.prompt.rows and self.next() not in _MENTIONS:
                self.fallback.append(CallerAct("more"))
            self.mode = "change" if symbol.kind == "change" else self.mode
            return
        self.named.append(named := self.column_name())
        if self.next() in ("end", "pause", "thanks", "in_stock"):
            name = self.named.pop().columns[0]
            offered = dict.fromkeys(row[name] for row in self.prompt.rows if row.get(name))
            if offered and self.columns[name].kind == "category" and symbol.kind != "change":
                self.acts += [CallerAct("deny", name, value) for value in offered]
            elif self.next() == "in_stock":
                self.fallback.append(CallerAct("help"))
            else:
                self.release(named.columns[:1])

    def claim(self, fits: Callable[[str], bool]) -> list[str]:
        """The fitting columns named just before a value or, failing that, just after it."""
        if self.named and (names := list(filter(fits, self.named[-1].columns))):
            self.named.pop()
            if self.next() == "column" and not set(names).isdisjoint(self.symbols[self.at].columns):
                self.named.append(self.column_name())
                return (
                    [name for name in names if name in self.named.pop().columns]
                    if len(names) == 1
                    else self.claim(fits)
                )
            return names
        start = self.at
        self.at += self.next() == "the"
        if self.next() == "column" and (names := list(filter(fits, self.column_name().columns))):
            return names
        self.at = start
        return []

    def value(self, symbol: Symbol) -> None:
        found: dict[str, list[str]] = {}
        for name, value in symbol.values:
            found.setdefault(name, []).append(value)
        names = self.claim(found.__contains__) or list(found)
        if len(names) > 1:
            names = (
                [name for name in names if name in self.asked and self.prompt.slot != COLUMN]
                or [name for name in names if self.columns[name].role != "name"]
                or names
            )
        self.bound = None
        if self.mode == "change" and self.next() == "to":
            return  # "change Dell to HP"
        self.mention(names, found[names[0]])

    def mention(self, names: list[str], values: list[str], bound: Bound = (None, False)) -> None:
        """Add the acts for one value, as the words before it govern them."""
        slot, slots = (names[0], ()) if len(names) == 1 else (None, tuple(names))
        refused = self.mode in ("not", "except") or self.next() == "rejected"
        if self.correcting and not refused:
            self.acts = [act for act in self.acts if act.type != "inform" or act.slot != slot]
            self.correcting = False
        if self.mode == "drop":
            self.release(names)
        elif (
            self.mode == "is_it"
            and self.prompt.rows
            and not bound[0]
            and self.columns[names[0]].role != "name"
        ):
            self.request(names)
        else:
            kind: CallerActType = "deny" if refused and not bound[0] else "inform"
            self.acts += [CallerAct(kind, slot, value, *bound, slots=slots) for value in values]
        if self.mode in ("not", "except"):
            self.continue_list()

    def continue_list(self) -> None:
        """An exclusion runs on through "Dell, HP or Acer", but not into "not Dell, HP"."""
        ahead = 0
        while self.next(ahead) in ("pause", "value") and ahead < 12:
            ahead += 1
        column = self.symbols[self.at - 1].values[:1]
        last = self.symbols[self.at + ahead + (self.next(ahead) != "end")]
        listed = self.next(ahead) == "or" or (
            self.next(ahead) == "and"
            and column
            and last.values[:1]
            and last.values[0][0] == column[0][0]
        )
        if listed:
            self.at += self.next() == "pause"
        else:
            self.mode = ""

    def limit(self, symbol: Symbol) -> None:
        if self.bound is None or symbol.kind != "about":  # "at least about 8" is "at least 8"
            self.bound = symbol

    def numeric(self, names: Sequence[str | None]) -> list[str]:
        return [name for name in names if name and name in self.quantities.scales]

    def number(self, symbol: Symbol) -> None:
        ranged = self.at > 1 and self.symbols[self.at - 2].kind == "between"
        run, joins = [self.signed(symbol)], []
        while self.next() in (*_JOINS, "to") and self.next(1) == "number":
            join, more = self.next(), self.symbols[self.at + 1]
            spans = join == "to" or (join == "and" and ranged)
            if not spans and run[-1].units and (join != "or" or more.units != run[-1].units):
                break
            run.append(more)
            joins.append(spans)
            self.at += 2
        units = next((each.units for each in run if each.units), ())
        run = [each if each.units else replace(each, units=units) for each in run]
        if (
            any(joins)
            and len(run) == 2
            and run[0].number * 100 <= run[1].number
            and run[0].units == run[1].units
        ):
            run[0] = self.scaled(*run)

        bound, self.bound = self.bound, None
        bound = self.bound_after() or bound
        named = self.claim(
            lambda name: (
                self.quantities.takes(name, run[-1])
                or any(name == each for each, _ in symbol.values)
            )
        )
        bound = self.bound_after() or bound
        if not named and bound:
            named = [name for name in bound.columns if self.quantities.takes(name, run[-1])]
        worded = [name for name, _ in symbol.values if not bound and len(run) == 1]
        if any(name in named or (name in self.asked and not named) for name in worded):
            self.named.append(Symbol("column", columns=tuple(named or worded)))
            return self.value(symbol)
        limited = bool(bound) or any(joins)
        names = self.quantities.place(run[-1], self.numeric(named), self.asked, limited)
        if not symbol.units and not named and not limited and self.bare(symbol, names):
            return None
        if not names:
            return self.value(symbol) if worded and (symbol.units or self.alone()) else None

        kind = bound.kind if bound else ""
        if self.mode in ("not", "except"):
            kind = _OPPOSITE.get(kind, "")
        bounds = [_BOUNDS.get(kind, (None, False))] * len(run)
        if joins == [True] and self.mode == "change":
            run, bounds = run[1:], bounds[1:]
        elif joins == [True]:
            bounds = [_BOUNDS["at_least"], _BOUNDS["at_most"]]
        scale = self.quantities.scales[names[0]]
        numbers = [scale.read(each.number, each.units) for each in run]
        known = [number for number in numbers if number is not None]
        mode = self.mode
        for number, each in zip(sorted(known) if joins == [True] else known, bounds, strict=False):
            self.mode = mode
            self.mention(names, [scale.column.spell(number)], each)
        return None

    def signed(self, symbol: Symbol) -> Symbol:
        minus = self.at > 1 and self.symbols[self.at - 2].kind == "minus"
        return replace(symbol, number=-symbol.number) if minus else symbol

    def scaled(self, low: Symbol, high: Symbol) -> Symbol:
        """In "five to eight hundred", the hundred belongs to both."""
        factor = next((f for f in (10**6, 1000, 100) if high.number % f == 0), 1)
        shared = high.number / factor < 100 and low.number * factor < high.number
        return replace(low, number=low.number * factor) if shared else low

    def bound_after(self) -> Symbol | None:
        """As in "8 or more" and "8 minimum", but not "8, at least 16"."""
        ahead = int(self.next() == "pause")
        kind = self.next(ahead)
        trailing = kind in ("at_least", "at_most") and self.next(ahead + 1) not in _MENTIONS
        if trailing and self.next(ahead + 1) == "column" and self.next(ahead + 2) in _MENTIONS:
            return None
        if not trailing and (
            kind not in _AFTER
            or (
                kind == "or_more"
                and self.next(ahead + 1) == "value"
                and not ahead
                and self.symbols[self.at].doubt
            )
        ):
            return None
        self.at += ahead
        return Symbol(_AFTER.get(kind, kind), columns=self.take().columns)

    def alone(self) -> bool:
        return not any(
            each.kind in ("value", "column")
            for each in self.symbols[max(self.at - 3, 0) : self.at + 2]
        )

    def bare(self, symbol: Symbol, names: list[str]) -> bool:
        """Take a small number that stands alone as a place in the list just read out."""
        options = len(
            self.prompt.rows or (self.prompt.constraints if self.prompt.type == "choose" else ())
        )
        if symbol.number in range(1, options + 1) and (
            self.prompt.rows
            or not names
            or self.prompt.slot not in self.quantities.scales
            or (symbol.number != 0 and not self.offers(names, symbol))
        ):
            self.fallback.append(CallerAct("select", index=int(symbol.number)))
            return True
        return symbol.doubt > Doubt.NONE and not set(names) & set(self.asked)

    def offers(self, names: list[str], symbol: Symbol) -> bool:
        scale = self.quantities.scales[names[0]]
        value = scale.column.spell(scale.read(symbol.number, ()) or 0)
        return any(value in each.values for each in self.prompt.constraints)

    def degree(self, symbol: Symbol) -> None:
        """ "Cheaper" than what is on offer, "the cheapest" of it, or "a lot" when asked how much."""
        scales = self.quantities.scales
        names = self.claim(scales.__contains__) if self.next() not in _MENTIONS else []
        hinted = [name for name in symbol.columns if name in self.asked] or symbol.columns
        names = names or list(hinted) or self.numeric(self.asked)
        if not names or self.next() in _MENTIONS - {"value"}:
            return
        column = scales[names[0]].column
        sign = -symbol.number if self.mode == "not" and symbol.grade == "plain" else symbol.number
        self.mode = "" if self.mode == "not" else self.mode
        shown = [column.number(row.get(column.name, "")) for row in self.prompt.rows]
        numbers = [number for number in shown if number is not None and number == number]
        if self.prompt.type == "confirm" and self.prompt.slot == column.name:
            numbers = [
                n
                for each in self.prompt.constraints
                for n in map(column.number, each.values)
                if n is not None
            ]
        op: Bound = ("at_least" if sign > 0 else "at_most", bool(numbers))
        if self.mode in ("is_it", "question") and symbol.grade == "plain" and numbers:
            self.request(names[:1])
        elif numbers and symbol.grade != "plain":
            extreme = max(numbers) if sign > 0 else min(numbers)
            picks = symbol.grade == "superlative" or self.symbols[self.at - 2].kind in (
                "the",
                "question",
            )
            if picks and shown:
                self.acts.append(CallerAct("select", index=shown.index(extreme) + 1))
            else:
                self.acts.append(CallerAct("inform", column.name, column.spell(extreme), *op))
        elif column.name in self.asked:
            value = column.spell(scales[column.name].quartile(sign))
            self.fallback.append(CallerAct("inform", column.name, value, op[0]))


_READERS: dict[str, Callable[[Reading, Symbol], None]] = {
    "value": Reading.value,
    "number": Reading.number,
    "column": Reading.column,
    "request": Reading.enquiry,
    "degree": Reading.degree,
    "ordinal": Reading.ordinal,
    "the": Reading.the,
    **dict.fromkeys(("yes", "no"), Reading.answer),
    **dict.fromkeys(_COMMANDS, Reading.command),
    **dict.fromkeys(_BOUNDS, Reading.limit),
    **dict.fromkeys(("any", "indifferent", "drop"), Reading.indifference),
    **dict.fromkeys(("other", "change"), Reading.other),
    **dict.fromkeys(("pause", "but", "wish"), Reading.pause),
    **dict.fromkeys(("thanks", "sorry", "correction", "in_stock", "describe"), Reading.aside),
    **dict.fromkeys(("or", "and", "to", "between", "minus", "rejected", *_AFTER), Reading.skip),
}


class Parser:
    def __init__(self, catalogue: Catalogue, lexicon: Lexicon) -> None:
        self._catalogue, self._lexicon = catalogue, lexicon
        self._quantities = Quantities(catalogue)

    def parse(self, text: str, prompt: SystemAct | None) -> tuple[CallerAct, ...]:
        prompt = (prompt.question or prompt) if prompt else _OPENING
        symbols = self._lexicon.scan(text)
        clean = UNKNOWN not in symbols
        reading = Reading(self._catalogue, self._quantities, settle(symbols, prompt), prompt)
        reading.read()
        acts = reading.acts
        if reading.named and (
            prompt.rows or prompt.slot == COLUMN or (clean and not acts and not reading.fallback)
        ):
            told = {act.slot for act in acts}
            for named in reading.named:
                names = [name for name in named.columns if name in reading.asked] or named.columns
                if told.isdisjoint(names) and (clean or not named.doubt):
                    reading.request(names)
        if reading.fallback and all(act.type in ("yes", "no") for act in acts):
            surer = [act for act in reading.fallback if act.type not in ("yes", "no")]
            acts += surer[-1:] or ([] if acts else reading.fallback[-1:])
        if reading.definite and len(prompt.rows) > 1:
            acts = self._pick(acts, prompt)
        if len(acts) > 1:
            acts = self._tidy(acts, prompt)
        elif acts and acts[0].type in ("yes", "no") and prompt.type == "ask" and prompt.slot:
            column = self._catalogue.columns[prompt.slot]
            if column.kind == "flag":
                return (
                    CallerAct("inform", column.name, column.find(acts[0].type) or acts[0].type),
                )
        return tuple(acts)

    def _pick(self, acts: list[CallerAct], prompt: SystemAct) -> list[CallerAct]:
        told = [act for act in acts if act.type == "inform"]
        columns = self._catalogue.columns
        if not told or any(
            act.op or not act.slot or columns[act.slot].role == "name" for act in told
        ):
            return acts
        places = [
            place
            for place, row in enumerate(prompt.rows, 1)
            if all(row.get(act.slot or "") == act.value for act in told)
        ]
        if len(places) != 1:
            return acts
        return [
            CallerAct("select", index=places[0]),
            *(act for act in acts if act.type != "inform"),
        ]

    def _tidy(self, acts: list[CallerAct], prompt: SystemAct) -> list[CallerAct]:
        acts = list(dict.fromkeys(acts))
        kinds = {act.type for act in acts}
        if "yes" in kinds and "no" in kinds:
            acts.remove(next(act for act in acts if act.type in ("yes", "no")))
        told = {act.slot for act in acts if act.type in ("inform", "deny")}
        if "dontcare" in kinds:
            acts = [
                act
                for act in acts
                if act.type != "dontcare"
                or ((act.slot or prompt.slot) not in told and (act.slot or prompt.slot or not told))
            ]
        if "bye" in kinds or _ANY in acts:
            acts = [act for act in acts if act.type != "no"]
        column = self._catalogue.columns.get(prompt.slot or "")
        if prompt.type == "ask" and column and column.kind == "flag" and column.name not in told:
            acts = [
                CallerAct("inform", column.name, column.find(act.type) or act.type)
                if act.type in ("yes", "no")
                else act
                for act in acts
            ]
        return acts


_OPENING = SystemAct("greet")
_ANY = CallerAct("dontcare")

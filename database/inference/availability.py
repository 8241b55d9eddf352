"""Which rows cannot be sold, by what a table says of their status and stock."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from askwise.database.inference import contents
from askwise.database.inference.headers import PUBLIC, HeaderMeaning, meaning_of
from askwise.database.inference.marks import BAN, marked, may_name_rows
from askwise.database.inference.typed import Typed, typed_answer
from askwise.database.inference.vocabulary import Phrases, listed, vocabulary
from askwise.database.matching import YES
from askwise.database.table import Cells, Mask, Table, height

_COUNT = re.compile(
    r"'?([-+]?\d[\d,]*(?:\.\d+)?)\+?"
    r"(?: (?:pcs|units?|packs?|box(?:es)?|cases?|rolls?|m2|m²|left|in stock|available))?"
    r"(?: ?\(.*\)|(?: -|[,;]) .*)?"  # a remark: "0 (due Feb)"
)
_COUNTED_IN = re.compile(r"(?i)([a-z]+s)[ _](in[ _]stock|on[ _]hand|left|remaining)")
_TENANT = re.compile(r"(?i)(current )?tenant( name)?")
_NOBODY = ("vacant", "empty", "available", "none", "n/a", "-")
_SHORTAGE = re.compile(r"stock|sold ?out|^oos$", re.IGNORECASE)


class Exclusion(NamedTuple):
    """Rows that are left out for one reason."""

    reason: str
    rows: Mask
    public: bool = True  # whether callers may learn that the rows exist; a draft's name is private
    shortage: bool = False  # whether they only lack stock, which a back order makes up for


def unsellable(table: Table) -> list[Exclusion]:
    """The rows that are sold, withdrawn, unreleased, or out of stock and not to be ordered."""
    if not table:
        return []
    counts = _count_columns(table)
    headers = Counter(map(_without_branch, table))
    is_timetable = any(meaning_of(name).has("when", "schedule") for name in table)
    exclusions: list[Exclusion] = []
    for name, cells in table.items():
        header = _without_branch(name)  # one branch among several does not speak for the row
        exclusions += _exclusions(header if headers[header] == 1 else name, cells, bool(counts))
        if may_name_rows(header, cells):
            exclusions.append(Exclusion(f"{name} is marked as gone", marked(cells, is_timetable)))
    if counts:
        none = np.logical_or.reduce([table[name].test(_is_none) for name in counts])
        some = np.logical_or.reduce([table[name].test(_is_some) for name in counts])
        reason = f"no stock in {', '.join(counts)}"
        exclusions.append(Exclusion(reason, none & ~some, shortage=True))
    orderable = _orderable(table)
    for place, exclusion in enumerate(exclusions):
        if exclusion.shortage:
            exclusions[place] = exclusion._replace(rows=exclusion.rows & ~orderable)
    return [*exclusions, *_fragments(table), *_tenanted(table)]


def tells_availability(name: str, cells: Cells) -> bool:
    """Whether a column is about stock or status, which is no concern of a caller's."""
    meaning = _stock_meaning(name)
    if meaning.is_only("ambiguous") and not any(map(_status_of, cells.texts[:100])):
        return False
    if meaning.is_only("sellable") and any(map(_on_terms, cells.texts[:100])):
        return False
    if meaning.has("backorder", "gone", "exit", "unreleased") or _is_status(meaning, cells):
        return True
    if meaning.has("status") and not meaning.has(*PUBLIC):
        return not _is_schedule(meaning, cells)
    if meaning.is_only("sellable") and contents.are_flags(cells.texts):
        return True
    return _is_count(meaning, cells) or _is_local_count(meaning, cells)


def is_unsellable_title(title: str) -> bool:
    """Whether a sheet's name says that its rows are not for sale: "Sold", "Archive 2026"."""
    words = re.sub(r"\d+|\b(items?|stock|products?)$", "", title.lower()).strip()
    phrases = vocabulary("cells")["status"]
    known = listed(phrases["gone"]) | listed(phrases["unreleased"]) - {"private"}
    return not known.isdisjoint({words, title.lower()})


def _orderable(table: Table) -> Mask:
    """The rows that can be sold with no stock."""
    orderable = np.zeros(height(table), np.bool_)
    for name, cells in table.items():
        if meaning_of(name).has("backorder"):
            orderable |= cells.test(lambda text: text.lower() in YES or _is_backorder(text))
        elif meaning_of(name).has("status", "count") and len(cells.texts) < 1000:
            orderable |= cells.test(_is_backorder)
    return orderable


def _fragments(table: Table) -> Iterator[Exclusion]:
    """Rows that only add to another, as a web shop's further images and choices do."""
    names = [cells for name, cells in table.items() if meaning_of(name).is_only("name")]
    prices = [cells for name, cells in table.items() if meaning_of(name).is_only("price")]
    if names and prices:
        known = np.logical_or.reduce([cells.filled for cells in (*names, *prices)])
        yield Exclusion("no name and no price", ~known, public=False)


def _tenanted(table: Table) -> Iterator[Exclusion]:
    """Where nothing else says which rows are free, those with no tenant are."""
    if any(meaning_of(name).has("status", "sellable", "minimum") for name in table):
        return
    for name in filter(_TENANT.fullmatch, table):
        taken = table[name].test(lambda text: text.lower() not in _NOBODY)
        if contents.are_people(table[name].take(taken).texts) and not taken.all():
            yield Exclusion(f"{name} is filled in", taken)


def _exclusions(name: str, cells: Cells, counted: bool) -> Iterator[Exclusion]:
    meaning = meaning_of(name)
    flags = contents.are_flags(cells.texts)
    if not cells.texts:
        return
    if meaning.is_only("gone", "unreleased") and flags:
        ticked = cells.test(lambda text: text.lower() in YES)
        yield Exclusion(f"{name} is yes", ticked, meaning.has("gone"), bool(_SHORTAGE.search(name)))
    elif _is_status(meaning, cells):
        yield from _by_status(name, cells)
    elif _records_a_sale(meaning, cells) and not counted:
        yield Exclusion(f"{name} is filled in", cells.filled)
    elif not meaning.has("record", "description") and not meaning.ends_in("name", "thing"):
        gone = _unmistakable().intersection(cells.texts)
        if meaning.is_only("sellable", "minimum"):  # "Leased", among the days under "Available"
            gone |= {text for text in cells.texts[:1000] if _is_gone(text)}
        for text in sorted(gone):
            yield Exclusion(f"{name} is {text}", cells.codes == cells.texts.index(text))
        if meaning.has("note"):
            yield Exclusion(f"{name} says not to sell it", cells.test(BAN.search))


def _is_status(meaning: HeaderMeaning, cells: Cells) -> bool:
    """Whether its cells say of each row, in words or by yes and no, if it can be sold."""
    if len(cells.texts) > 1000 or (meaning.has("record") and not meaning.has("exit")):
        return False
    if meaning.is_only("status", "sellable", "count", "thing") and not meaning.is_only("thing"):
        return not _is_schedule(meaning, cells)
    if meaning.has("amenity", "taste", "name", "description", "note") or len(cells.texts) > 30:
        return False
    if not meaning.has("status") and meaning.has(*PUBLIC) and not meaning.is_only("landmark"):
        return False
    kinds = [_status_of(text) for text in cells.texts]
    barred = any(kind & {"gone", "unreleased"} for kind in kinds)
    said = {text.lower() for text in cells.texts}
    offered = not said.isdisjoint(listed(vocabulary("cells")["status"]["plainly_sellable"]))
    if meaning.has("status"):  # but a "Vaccination status" may be pending too
        offered |= any({"sellable", "gone"} <= kind for kind in kinds)  # "Vacant-Rented"
        return barred and (offered or meaning.has("exit") or not _unmistakable().isdisjoint(said))
    return barred and offered and len(meaning.terms) == 1 and "not available" not in said


def _is_schedule(meaning: HeaderMeaning, cells: Cells) -> bool:
    """Whether it says when or how much, as in "Available: 3 May" and "Quantity: 500 g"."""
    texts = cells.texts
    if contents.share(lambda t: contents.DATE.match(t) or contents.unit_of(t), texts) > 0.3:
        return True
    vague = contents.share(lambda t: _status_of(t) or _COUNT.fullmatch(t), texts) == 0
    return vague and meaning.has("count") and not _are_answers(texts)


def _are_answers(texts: list[str]) -> bool:
    """Whether they are mostly yes and no."""
    return contents.are_flags(texts) or contents.share(_is_worded_answer, texts) >= 0.5


def _is_worded_answer(text: str) -> bool:
    return text[0].isalpha() and typed_answer(text) is not None


def _by_status(name: str, cells: Cells) -> Iterator[Exclusion]:
    """Beside "Available", a status that is not understood is not taken to mean the same."""
    meaning = meaning_of(name)
    kinds = [_status_of(text) for text in cells.texts]
    understood = meaning.is_only("status") and any("sellable" in kind for kind in kinds)
    understood |= meaning.is_only("sellable") and "yes" in map(str.lower, cells.texts)
    released = meaning.has("count") or not re.search("publish|visib|enabl|listed", name.lower())
    counts = _is_count(meaning, cells)
    for code, (text, kind) in enumerate(zip(cells.texts, kinds, strict=True)):
        if counts and _COUNT.fullmatch(text):
            continue
        exclusion = Exclusion(f"{name} is {text}", cells.codes == code)
        answer = (typed_answer(text) or Typed("")).main
        refused = answer == "no" or text in ("-1", "'-1")
        if kind & {"gone", "unreleased"} and "backorder" not in kind:
            shortage = bool(_SHORTAGE.search(text))
            yield exclusion._replace(public="unreleased" not in kind, shortage=shortage)
        elif refused and (meaning.has("sellable", "count") or contents.are_flags(cells.texts)):
            yield exclusion._replace(public=released, shortage=bool(_SHORTAGE.search(name)))
        elif understood and not kind and answer != "yes" and not _is_condition(text):
            yield exclusion._replace(public=False)
    if meaning.has("sellable") and all(text.lower() in ("x", "✓", "✔") for text in cells.texts):
        yield Exclusion(f"{name} is not ticked", ~cells.filled, released)


def _records_a_sale(meaning: HeaderMeaning, cells: Cells) -> bool:
    """Whether it is like "Date sold" or "Outcome", which only rows that have gone have."""
    if meaning.has("exit") and meaning.is_only("exit", "when", "sort"):
        dated = contents.share(contents.DATE.match, cells.texts) > 0.5
        return dated and not cells.filled.all()
    if not meaning.has("gone") or not meaning.is_only("gone", "when", "price"):
        return False
    counts = contents.are_amounts(cells.texts) and not meaning.has("price", "when")
    return not counts and not cells.filled.all()


def _count_columns(table: Table) -> list[str]:
    """The columns that say how many are left. What is available counts before what is on hand."""
    counts = [name for name in table if _is_count(_stock_meaning(name), table[name])]
    free = [name for name in counts if "avail" in name.lower()]
    local = [name for name, cells in table.items() if _is_local_count(meaning_of(name), cells)]
    return free or counts or local


def _without_branch(header: str) -> str:
    """Tills add a branch's name to its headers: "In stock [Leeds]"."""
    return re.sub(r" *\[.+\]$", "", header)


def _stock_meaning(header: str) -> HeaderMeaning:
    """Stock may be counted in anything: "Packs in stock", "Rolls on hand"."""
    header = _without_branch(header)
    counted = _COUNTED_IN.fullmatch(header)
    is_packaging = counted and meaning_of(counted[1]).terms == (frozenset(),)
    return meaning_of(counted[2] if counted and is_packaging else header)


def _is_count(meaning: HeaderMeaning, cells: Cells) -> bool:
    if not meaning.has("count") or not meaning.is_only("count", "counted"):
        return False
    flags = meaning.has("sellable") and contents.are_flags(cells.texts)
    return not flags and contents.share(_COUNT.fullmatch, cells.texts) >= 0.5


def _is_local_count(meaning: HeaderMeaning, cells: Cells) -> bool:
    """Whether it counts the stock in one of several places: "Stock Leeds"."""
    known = HeaderMeaning(tuple(term for term in meaning.terms if term - {"venue", "landmark"}))
    return not meaning.has("sellable") and _is_count(known, cells)


def _is_condition(text: str) -> bool:
    return bool(contents.FIGURE.search(text)) or _on_terms(text)


def _on_terms(text: str) -> bool:
    """As "Weekends only" is, which callers have to hear."""
    is_worded = text[0].isalpha() and not re.search(r"\d", text)
    return is_worded and bool(re.search(vocabulary("cells")["typed"]["terms_of_yes"], text))


def _is_backorder(text: str) -> bool:
    return "backorder" in _status_of(text) and not re.match(r"(?i)no\b|not\b", text)


def _is_none(text: str) -> bool:
    if count := _COUNT.fullmatch(text):
        all_gone = re.search(r"(?i)\ball (\w+)", text)  # "3 (all reserved)"
        return float(count[1].replace(",", "")) <= 0 or bool(all_gone and _is_gone(all_gone[1]))
    none_left = re.match(vocabulary("cells")["status"]["none_left"], text.lower())
    return _is_gone(text) or none_left is not None


def _is_gone(text: str) -> bool:
    """Unlike "Sold by the metre", it says no more than that."""
    return _status_of(text) == {"gone"} and len(text.split()) <= 3


def _is_some(text: str) -> bool:
    return bool(_COUNT.fullmatch(text)) and not _is_none(text)


def _status_of(text: str) -> frozenset[str]:
    """Which of "sellable", "backorder", "gone" and "unreleased" a cell's words say."""
    if text.lower() in listed(vocabulary("cells")["status"]["gone_alone"]):
        return frozenset({"gone"})
    return _statuses().kinds(text)


@cache
def _statuses() -> Phrases:
    lists = vocabulary("cells")["status"]
    return Phrases({kind: lists[kind] for kind in ("sellable", "backorder", "gone", "unreleased")})


@cache
def _unmistakable() -> frozenset[str]:
    phrases = listed(vocabulary("cells")["status"]["unmistakable"])
    cases = (str.lower, str.upper, str.title, str.capitalize)
    return frozenset(case(phrase) for phrase in phrases for case in cases)

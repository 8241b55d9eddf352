"""Which columns callers may hear, which identify a row, and which are the business's own."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from askwise.database.inference import contents
from askwise.database.inference.availability import tells_availability
from askwise.database.inference.headers import PUBLIC, HeaderMeaning, meaning_of
from askwise.database.inference.prices import is_sum
from askwise.database.inference.vocabulary import listed, plain_words, vocabulary
from askwise.database.table import Cells, Table

_PERSON = "a person's name or details"
_RECORD = "the business's records"
_EMPTY = "empty"
# A table with so many columns, of which so many are the business's own, was not made for customers.
_WIDE, _MANY_OWN = 24, 6
_REASONS = {
    "access": "a password or access code",
    "cost": "a cost or margin",
    "supplier": "a supplier",
    "note": "notes",
    "secret": "marked as internal",
    "record": _RECORD,
    "setting": "the shop's settings",
    "personal_contact": _PERSON,
}
_CONTACTS = ("phone", "email", "website", "address")
_RECORDS = re.compile(r"\[?\s*\{\s*[\"']|a:\d+:\{")  # JSON, or what Python or PHP writes for it
_ORDINAL = re.compile(r"\d(st|nd|rd|th)?\b|first|second|third|fourth", re.IGNORECASE)


class Screening(NamedTuple):
    """The columns that are not to be spoken."""

    identifiers: list[str]
    withheld: dict[str, str]  # with the reason


def screen(table: Table, title: str) -> Screening:
    """Judge each column by its header, its cells and its neighbours. `title` is the file's name.

    Sums that a customer might pay pass here; `prices` decides among them.
    """
    screening = Screening([], {})
    naming = _naming_column(table)
    for name, cells in table.items():
        meaning = meaning_of(name)
        if reason := _declared_private(name, cells):
            screening.withheld[name] = reason
        elif _identifies(name, cells) or _stands_for_a_name(name, table):
            screening.identifiers.append(name)
        elif _is_contact(meaning, cells):
            if not _is_venues_own(name, table, title):
                screening.withheld[name] = "a contact that may be a person's"
        elif reason := _looks_private(name, cells, name == naming):
            screening.withheld[name] = reason
    screening.withheld.update(_doubtful(table, screening, naming))
    return screening


def _doubtful(table: Table, screening: Screening, naming: str | None) -> Iterator[tuple[str, str]]:
    """The columns that would pass in a price list, but not among the business's own accounts."""
    own = sum(reason != _EMPTY for reason in screening.withheld.values())
    back_office = len(table) >= _WIDE and own >= _MANY_OWN
    costed = any(meaning_of(name).has("cost", "either_cost") for name in table)
    settled = {naming, *screening.identifiers, *screening.withheld}
    for name, cells in table.items():
        if name in settled or _is_recognised(meaning_of(name), cells):
            continue
        if back_office:
            yield name, "not known to be for customers, in a back-office export"
        elif costed and contents.share(contents.CENTS.fullmatch, cells.texts) > 0.5:
            yield name, "it may be worked out from a cost"


def _is_recognised(meaning: HeaderMeaning, cells: Cells) -> bool:
    """Plain words speak for themselves, but a number or a yes could mean anything."""
    if is_sum(meaning, cells) or meaning.has(*_CONTACTS):
        return True
    if contents.are_flags(cells.texts):
        return meaning.has("amenity", "taste")
    if contents.share(contents.FIGURE.search, cells.texts) < 0.5:
        return True
    named = meaning.ends_in("size", "capacity", "measure", "rating", "taste", "name", "description")
    return named or (meaning.is_only(*PUBLIC, "tariff", "extra") and not meaning.ends_in("thing"))


def _declared_private(name: str, cells: Cells) -> str | None:
    """The reason to withhold a column that its header gives."""
    meaning = meaning_of(name)
    if not cells.texts:
        return _EMPTY
    if re.fullmatch(r"column \d+", name):
        return "it has no header"
    if name.startswith("_") and not _identifies(name, cells):
        return "a program's own field"
    if _has_everyday_sense(meaning, cells):
        meaning = meaning.without("ambiguous")
    if meaning.has("credit") and meaning.has("fee", "either_cost"):
        return _REASONS["cost"]
    for kind, reason in _REASONS.items():
        if meaning.has(kind):
            return reason
    if meaning.has("person") and not _describes_the_row(meaning, cells):
        return _PERSON
    if meaning.is_only("currency"):
        return "it is told with the price"
    if meaning.has("link") and not contents.are_flags(cells.texts):
        return "links and files"
    if tells_availability(name, cells):
        return "stock and status"
    return None


def _has_everyday_sense(meaning: HeaderMeaning, cells: Cells) -> bool:
    """Whether a doubtful word qualifies another, as in "Lead actor" but not "Lead name"."""
    telling = ("ambiguous", "name", "location", "code", "identifier", "when", "rating", *_CONTACTS)
    qualifies = not meaning.ends_in(*telling, "fee") and not is_sum(meaning, cells)
    return qualifies or contents.are_flags(cells.texts) or _are_aspects(meaning, cells)


def _are_aspects(meaning: HeaderMeaning, cells: Cells) -> bool:
    """A plant's "Position" is sun or shade, where a web shop's is a place in its list."""
    if not meaning.is_only("ambiguous"):
        return False
    aspects = listed(vocabulary("cells")["aspects"])
    return contents.share(lambda text: not aspects.isdisjoint(plain_words(text)), cells.texts) > 0.5


def _describes_the_row(meaning: HeaderMeaning, cells: Cells) -> bool:
    """Whether a header about people says nothing of any one: "Customer rating", "Owner type"."""
    if meaning.ends_in("rating"):
        return contents.are_amounts(cells.texts)
    if meaning.ends_in("sort"):
        return len(cells.texts) <= 8
    return meaning.is_only("person") and all(map(_ORDINAL.match, cells.texts[:50]))


def _identifies(name: str, cells: Cells) -> bool:
    meaning = meaning_of(name)
    if contents.are_flags(cells.texts) and len(cells.codes) > 2:
        return False
    if meaning.ends_in("ambiguous") and len(cells.texts) <= len(cells.codes) / 2:
        return False
    if meaning.ends_in("identifier") and not meaning.has("rating", "measure", "when", "taste"):
        return contents.share(contents.DATE.match, cells.texts) < 0.5
    if len(cells.texts) < 0.9 * len(cells.codes):
        return False
    if meaning.has("code"):
        return meaning.is_only("code", "thing")
    if meaning.is_only("thing") and name.lower().endswith(("number", "no", "#")):
        return contents.are_codes(cells.texts)
    numbers = [int(text) for text in cells.texts[:50] if text.isdecimal() and len(text) < 10]
    counts_up = len(numbers) > 1 and numbers == [*range(numbers[0], numbers[0] + len(numbers))]
    unnamed = not meaning.terms or meaning.is_only("filler")
    if unnamed and len(numbers) > 2:  # the rows that were left out leave gaps
        return numbers == sorted(set(numbers)) and numbers[-1] - numbers[0] < 2 * len(numbers)
    return counts_up and (unnamed or (len(numbers) > 8 and not any(meaning.terms)))


def _stands_for_a_name(name: str, table: Table) -> bool:
    """Whether it is a "Model" of part numbers, where another column says it in words."""
    if not meaning_of(name).is_only("thing") or not contents.are_part_numbers(table[name].texts):
        return False
    return any(
        meaning_of(other).is_only("name", "description") and 1 < contents.mean_words(each.texts) < 8
        for other, each in table.items()
    )


def _is_contact(meaning: HeaderMeaning, cells: Cells) -> bool:
    """A "Phone size" is none, and nor is a "Street view" of yes and no."""
    other = meaning.ends_in("size", "measure", "taste", "brand", "sort", "amenity")
    return meaning.has(*_CONTACTS) and not other and not contents.are_flags(cells.texts)


def _is_venues_own(name: str, table: Table, title: str) -> bool:
    """Whether a phone number or an address is that of the place which the row describes."""
    meaning = meaning_of(name)
    if meaning.has("email") and contents.are_personal_emails(table[name].texts):
        return False
    if meaning.has("credit"):
        return False
    if meaning.has("venue"):
        return True
    others = [meaning_of(other) for other in table if other != name]
    venues = any(other.has("venue") and not other.has("record") for other in others)
    homes = any(other.has("home") for other in others)
    goods = any(other.is_only("goods", "name", "thing") and other.has("goods") for other in others)
    goods = goods and not homes
    if meaning.has("address"):
        return homes or not (_follows_a_person(name, table) or (goods and not venues))
    plain = meaning.is_only(*_CONTACTS, "place", "location", "thing")
    if goods or not plain or _follows_a_person(name, table):
        return False
    people = [other for other in others if other.has("person", "supplier")]
    reached_otherwise = any(person.has("phone", "personal_contact") for person in people)
    return venues or meaning_of(title).has("venue") or reached_otherwise or not people


def _follows_a_person(name: str, table: Table) -> bool:
    """Whether it stands among the details of someone: "Seller, Email, Phone"."""
    names = list(table)
    for before in reversed(names[: names.index(name)]):
        meaning = meaning_of(before)
        if meaning.has("person", "supplier"):
            return not meaning.has("phone", "personal_contact", "rating")
        if not meaning.has(*_CONTACTS):
            is_name = meaning.is_only("name") and before != _naming_column(table)
            return is_name and contents.are_people(table[before].texts)
    return False


def _naming_column(table: Table) -> str | None:
    """The column that seems to name the rows. A name may be long, or a person's, or like a code."""
    worded = [
        name
        for name, cells in table.items()
        if not _declared_private(name, cells)
        and not meaning_of(name).has("identifier", *_CONTACTS)
        and not all(map(str.isdigit, cells.texts[:50]))
        and contents.share(contents.DATE.match, cells.texts) < 0.5
    ]
    headed = [name for name in worded if meaning_of(name).ends_in("name", "thing")]
    things = [name for name in headed if not contents.are_people(table[name].texts)]
    first = [name for name in worded[:1] if contents.mean_words(table[name].texts) <= 6]
    return next(iter(things or headed or first), None)


def _looks_private(name: str, cells: Cells, naming: bool) -> str | None:
    """The reason to withhold a column that its cells give."""
    meaning, texts = meaning_of(name), cells.texts
    known = meaning.ends_in(*PUBLIC) or meaning.is_only(*PUBLIC, "venue", "tariff", "extra")
    limit = 0.3 if known or naming else 0.0
    if contents.share(contents.LINK.search, texts) > 0.5:
        return "links and files"
    if contents.share(_RECORDS.match, texts) > 0.5:
        return "its cells hold a program's records"
    emails = [text for text in texts if "@" in text and contents.EMAIL.search(text)]
    if len(emails) > limit * len(texts):
        return "its cells hold email addresses"
    if contents.share(contents.COORDINATES.search, texts) > 0.5:
        return _RECORD
    if is_sum(meaning, cells):
        return None
    if contents.share(contents.PHONE.search, texts) > limit and not meaning.has("measure", "size"):
        return "its cells hold phone numbers"
    if naming:
        return None
    if contents.hold_asides(texts):
        return "its cells hold notes for staff"
    if meaning.has("code"):
        return "a code"
    if _holds_people(name, texts):
        return "its cells look like people's names"
    if meaning.ends_in("amenity", "location") and contents.are_codes(texts):
        return "its cells look like codes"
    if meaning.ends_in("location") and contents.are_shelves(texts):
        return "its cells look like shelves or pens"
    if contents.share(contents.DATE.match, texts) > 0.5:
        return None if _is_public_date(meaning) else _RECORD
    return None if known else _unknown_and_private(texts, int(cells.filled.sum()))


def _holds_people(name: str, texts: Sequence[str]) -> bool:
    meaning = meaning_of(name)
    if meaning.has("capacity", "tariff") and contents.are_full_names(texts):  # "Guest", "Student"
        return True
    if meaning.has(*PUBLIC[1:], "venue") and not meaning.is_only("capacity", "counted"):
        return False
    doer = re.search(r"(er|or|ist|ant|ee)s?$", name.lower())
    return contents.are_people(texts) or bool(doer and contents.are_full_names(texts))


def _is_public_date(meaning: HeaderMeaning) -> bool:
    about_the_offer = (*PUBLIC, "tariff", "sellable", "venue")
    return meaning.is_only(*about_the_offer) or meaning.has("schedule")


def _unknown_and_private(texts: Sequence[str], filled: int) -> str | None:
    if contents.are_firms(texts):
        return "its cells look like suppliers"
    if contents.are_codes(texts) or contents.are_machine_tags(texts):
        return "its cells look like codes"
    if contents.are_remarks(texts, filled):
        return "its cells look like notes"
    if contents.share(lambda text: text.endswith("%"), texts) > 0.5:
        return "a percentage that may be a margin"
    return None

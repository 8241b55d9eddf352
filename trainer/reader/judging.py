"""Whether the acts that were read from a sentence are the ones that its labels give."""

from collections.abc import Iterable, Iterator
from typing import TypeAlias, cast

from msgspec.structs import replace

from askwise.database.catalogue import Catalogue
from askwise.database.groups import members
from askwise.runtime.dialogue.acts import CallerAct, CallerActType, SystemAct
from askwise.runtime.language.understanding.candidates import Candidate, Span, Use
from askwise.runtime.language.understanding.meaning import ActMaker
from askwise.trainer.reader.scenes import Label, Sentence
from askwise.trainer.reader.targets import WISHES, wish_of_act, wishes_of_label

Gist: TypeAlias = tuple[object, ...]  # the same for all the ways to write one act

_NOWHERE = Span(0, 0)


def meant(catalogue: Catalogue, sentence: Sentence) -> set[Gist]:
    """Raises KeyError if a label names a column that the catalogue lacks."""
    meaning = ActMaker(catalogue, sentence.prompt)
    referred = [_candidate(catalogue, each) for each in sentence.labels if each.use == "refer"]
    row = meaning.place(referred[0]) if referred else None
    gists: set[Gist] = set()
    for label in sentence.labels:
        if label.use in WISHES and label.column:
            gists.update(wishes_of_label(catalogue.columns[label.column], label))
        else:
            gists |= heard(catalogue, sentence.prompt, _acts(catalogue, meaning, label, row))
    return gists


def heard(catalogue: Catalogue, prompt: SystemAct, acts: Iterable[CallerAct]) -> set[Gist]:
    """The words of an unknown wish or of an unanswerable question are not compared."""
    gists: set[Gist] = set()
    for act in acts:
        if act.type in ("inform", "deny") and act.slot:
            gists.add(wish_of_act(catalogue.columns[act.slot], act))
            continue
        if act.type == "dontcare" and prompt.type == "ask":
            act = replace(act, slot=act.slot or prompt.slot)
        index = len(prompt.listed) if act.index == -1 else act.index
        index = None if len(prompt.listed) == 1 and act.type != "faq" else index
        parts = act.type, act.slot, act.op, index, act.value and "with words"
        gists.add(tuple(part for part in parts if part))
    return gists


def by_names(catalogue: Catalogue, gists: set[Gist], narrowing: bool) -> set[Gist]:
    """Wishes about rows' names, as the names that they come to.

    The words of a label are `narrowing`: "cat" and "mug" ask for names with both. A reader has
    joined such words already, so its values are alternatives.
    """
    column = catalogue.columns.get(catalogue.name or "")
    for use in ("want", "refuse") if column else ():
        own = {gist for gist in gists if gist[:2] == (catalogue.name, use)}
        groups = [members(column, str(gist[2])) for gist in own if column]
        if groups:
            common = frozenset.intersection(*groups) if narrowing and use == "want" else None
            gists = gists - own | {(catalogue.name, use, common or frozenset[str]().union(*groups))}
    return gists


def _acts(
    catalogue: Catalogue, meaning: ActMaker, label: Label, row: int | None
) -> Iterator[CallerAct]:
    if label.use == "take":
        yield meaning.take()
    elif label.use in ("yes", "no"):
        yield meaning.answer("yes" if label.use == "yes" else "no")
    elif label.use in ("describe", "question"):
        yield CallerAct("request", value="?" if label.use == "question" else None, index=row)
    elif label.use == "faq":
        yield CallerAct("faq", index=int(label.value))
    elif label.use == "unknown" or not (label.column or label.value):
        yield CallerAct(cast(CallerActType, label.use), value=label.value)
    else:
        yield from meaning.acts(_candidate(catalogue, label), cast(Use, label.use), row)


def _candidate(catalogue: Catalogue, label: Label) -> Candidate:
    if not label.column:
        return Candidate("row", _NOWHERE, "", {}, number=int(label.value))
    if not label.value:
        return Candidate("column", _NOWHERE, "", {"whole": 1}, label.column)
    value = catalogue.columns[label.column].find(label.value) or label.value
    return Candidate("value", _NOWHERE, "", {}, label.column, (value,))

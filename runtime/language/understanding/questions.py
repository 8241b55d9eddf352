"""Which column answers a question, and which sentence if that column is a description."""

from collections.abc import Mapping, Sequence
from itertools import pairwise

from msgspec.structs import replace

from askwise.database.catalogue import Column, Row
from askwise.database.groups import describing, descriptions, mentioning
from askwise.database.inference.rates import rate_of
from askwise.database.inference.roles import is_shelf
from askwise.runtime.dialogue.acts import CallerAct, SystemAct
from askwise.runtime.graph import Floats
from askwise.runtime.language.english import UNKNOWN, word_set
from askwise.runtime.language.phrasings import PHRASINGS
from askwise.runtime.language.spelling import sentences_of
from askwise.runtime.language.understanding.candidates import Span
from askwise.runtime.language.understanding.encoder import encoder
from askwise.runtime.language.understanding.lexicon import fixed_phrases, is_content, is_everyday

# How alike in meaning a question and a sentence must be: where the description is to be read
# anyway, and where the sentence takes the place of "I don't have that information".
RELATED, ANSWERING = 0.33, 0.4
MOST_SENTENCES = 40  # of one description; each takes a few milliseconds


def question_about_row(words: Sequence[str], prompt: SystemAct) -> Span | None:
    """The "does it" or the like with which a question about the rows on offer begins."""
    pairs = map(" ".join, pairwise(words) if prompt.rows else ())
    starts = (at for at, pair in enumerate(pairs) if pair in word_set("about_rows"))
    return next((Span(at, at + 2) for at in starts), None)


def answerable(
    act: CallerAct, columns: Mapping[str, Column], prompt: SystemAct, words: Sequence[str]
) -> CallerAct:
    """The same act, put to the row's description if that is likelier to hold the answer."""
    if act.type != "request" or act.op or not (act.slot or act.value):
        return act
    if act.slot is None and prompt.rows[1:] and not word_set("comparing").isdisjoint(words):
        return CallerAct("request")  # rows are told by what they differ in
    if prompt.rows and _asks_what_it_is(words):
        return CallerAct("request", index=act.index)
    if act.slot and (tariff := _tariff_named(columns[act.slot], columns, words)):
        return replace(act, slot=tariff)
    prose = descriptions(columns.values())
    is_filing = act.slot and (is_shelf(columns[act.slot]) or "category" in columns[act.slot].label)
    if is_filing and prose and word_set("kinds").isdisjoint(words):
        act = replace(act, slot=prose[0].name)  # the scorer only guessed at that column
    only_row = prompt.rows[0] if len(prompt.rows) == 1 else None
    row = act.among(prompt.listed) if act.index else only_row
    if row is None:
        return act
    is_guess = act.slot is None or not _is_spoken_of(columns[act.slot], words)
    mention = _by_word(act, columns, row, words, prompt) if is_guess else None
    if mention and (act.slot is None or columns[mention.slot or ""] in prose):
        return mention
    if act.slot and columns[act.slot] in prose:
        wants_all = columns[act.slot].label.split()[-1] in words
        return act if wants_all else _by_meaning(act, prose, row, words, RELATED)
    is_unlisted = act.slot is None or not row.get(act.slot)
    # After "is it gluten free?", a sentence that is only alike would be taken for a yes.
    is_open = not PHRASINGS.open_questions.isdisjoint(words)
    return _by_meaning(act, prose, row, words, ANSWERING) if is_unlisted and is_open else act


def _tariff_named(guess: Column, columns: Mapping[str, Column], words: Sequence[str]) -> str | None:
    """A question such as "how much for the week?" is about the price for that period."""
    rates = {name: rate_of(name) for name in columns} if rate_of(guess.name) else {}
    named = [name for name, rate in rates.items() if rate and rate.split()[-1] in words]
    is_other = len(named) == 1 and columns[named[0]].unit == guess.unit
    return named[0] if is_other else None


def _asks_what_it_is(words: Sequence[str]) -> bool:
    """As "what is in the second one?" does, which names nothing but the row."""
    rest = [word for word in filter(is_content, words) if word != "1"]
    return "what" in words and all(fixed_phrases().get(w, UNKNOWN).kind == "ordinal" for w in rest)


def _is_spoken_of(column: Column, words: Sequence[str]) -> bool:
    """Whether the words name a column or one of its values, or it is one that needs no name."""
    if column.kind != "category" or column.role == "answer":
        return True
    content = filter(is_content, words)
    return any(word in column.label or mentioning(column, word) for word in content)


def _by_word(
    act: CallerAct, columns: Mapping[str, Column], row: Row, words: Sequence[str], prompt: SystemAct
) -> CallerAct | None:
    """A request of the cell that has a word of the question, as in "is it waterproof?"."""
    question = question_about_row(words, prompt)
    asked = words[question.end :] if question else ()  # the words before it may only say which row
    by_name = None
    for name, column in columns.items():
        if column.role == "answer" and (word := _word_in(row.get(name, ""), words)):
            return CallerAct("request", name, word, index=act.index)
        if column.role == "name" and (word := _word_in(row.get(name, ""), asked)):
            by_name = CallerAct("request", name, word, index=act.index)
    return by_name


def _word_in(cell: str, words: Sequence[str]) -> str | None:
    unusual = (word for word in words if len(word) > 2 and not is_everyday(word))
    return next((word for word in unusual if describing([cell], word)), None)


def _by_meaning(
    act: CallerAct, prose: Sequence[Column], row: Row, words: Sequence[str], least: float
) -> CallerAct:
    """A request of the sentence that is most like the question, if any is like enough."""
    question = encoder().meaning(" ".join(words))
    best = act
    for column in prose:
        for sentence in sentences_of(row.get(column.name, ""))[:MOST_SENTENCES]:
            likeness = _likeness(question, sentence)
            if likeness > least:
                best, least = CallerAct("request", column.name, sentence, index=act.index), likeness
    return best


def _likeness(question: Floats, sentence: str) -> float:
    """A sentence is also judged by its heading or first clause, which the rest would drown."""
    heading, clause = sentence.partition(":")[0], sentence.partition(", ")[0]
    parts = {sentence, heading, clause} if len(clause.split()) > 2 else {sentence, heading}
    return max(float(question @ encoder().meaning(part)) for part in parts)

"""Talk about the rows on offer: a pick, a question, more of them, or a new search."""

from collections import defaultdict

from msgspec.structs import replace

from askwise.database.catalogue import Constraint
from askwise.database.groups import namesakes
from askwise.runtime.call import checkout
from askwise.runtime.call.admissions import admit_descriptions, admit_no_change, admit_release
from askwise.runtime.call.conversation import Conversation
from askwise.runtime.call.refiling import make_way, refile, skip_idle_check
from askwise.runtime.call.sought import note_words
from askwise.runtime.call.state import Bookmark, Offer
from askwise.runtime.call.stock import Quote
from askwise.runtime.call.weighing import Meaning
from askwise.runtime.dialogue.acts import CallerAct, Hypothesis, Note, Remark, SystemAct
from askwise.runtime.dialogue.state import OFFERED
from askwise.runtime.dialogue.thresholds import CERTAIN_FROM, CLEAR_FROM, EXPECTED_FROM


def select(call: Conversation, meaning: Meaning) -> SystemAct | None:
    meant = {row_meant(call, act) for act in meaning.of("select")}
    if len(meant) > 1 or None in meant:  # "the first or the second", "that one", "the fifth"
        return _which(call)
    row = meant.pop()
    if row and any(_is_beaten(call, row, act) for act in meaning.of("request")):
        call.remark = call.remark or Remark("of_those_read")
    return take(call, meaning, row, "select")


def _is_beaten(call: Conversation, row: Quote, request: CallerAct) -> bool:
    """Whether "the cheapest" of the rows that were read out is not the cheapest that matches."""
    if not (request.slot and request.op):
        return False
    wishes = call.state.question.constraints
    best = call.stock.extreme(request.slot, request.op == "at_least", wishes)
    return call.stock.row(best or row)[request.slot] != call.stock.row(row)[request.slot]


def agree(call: Conversation, meaning: Meaning) -> SystemAct | None:
    """A "yes" takes the only row on offer. To "Anything else?" it asks what there is to say."""
    if call.prompt.asking.type == "answer":
        return replace(call.resume(), attempt=1)
    row = row_meant(call, meaning.of("yes")[0])
    return take(call, meaning, row, "yes") if row else _which(call)


def suggest(call: Conversation, meaning: Meaning) -> SystemAct | None:
    """The rows are in order of fit, so a caller with no preference is asked about the first."""
    return checkout.begin(call, call.state.offer.rows[0], sure=False)


def answer(call: Conversation, meaning: Meaning) -> SystemAct | None:
    """A question changes neither the search nor the pick."""
    requests = meaning.of("request")
    if requests[0].op and requests[0].slot:
        return _answer_extreme(call, requests[0].slot, requests[0].op == "at_least")
    meant = {row_meant(call, act) for act in requests if act.index or call.being_read}
    if None in meant:
        return _which(call)
    fields, before = fields_asked(meaning), call.state.offer.focus
    if meant:
        call.focus(meant.pop() if len(meant) == 1 else None)
    if not fields and call.prompt.fields and call.state.offer.focus != before:  # "and the third?"
        return SystemAct("answer", fields=call.prompt.fields, note="described")
    is_guess = call.state.offer.focus != before and meaning.certainty("request") < CERTAIN_FROM
    note: Note | None = "described" if is_guess and fields else None
    act = SystemAct("answer", value=requests[0].value, fields=fields, note=note)
    return about_variant(call, meaning, act)


def about_variant(call: Conversation, meaning: Meaning, act: SystemAct) -> SystemAct:
    """An answer is about the variant that the question names: "how much is the large?"."""
    row, variant = call.state.offer.subject, options_named(call, meaning)
    if row and variant and not call.stock.variants(row, variant):
        call.remark = Remark("no_variant")
        return call.resume()
    return replace(act, constraints=variant if row else ())


def options_named(call: Conversation, meaning: Meaning) -> tuple[Constraint, ...]:
    options = call.stock.catalogue.options
    return tuple(wish for wish in plain_wishes(call, meaning) if wish.column in options)


def more(call: Conversation, meaning: Meaning) -> SystemAct | None:
    offer = call.state.offer
    if not meaning.is_sure("more", call.audible, lightly=True):
        return call.try_again()
    refused = {act.among(offer.rows) for act in meaning.of("more") if act.index}
    if offer.unheard and not refused:
        call.hold(replace(offer, focus=None, chosen=None))
        return call.resume()
    return _next_rows(call, [row for row in offer.rows if refused and row not in refused])


def refuse(call: Conversation, meaning: Meaning) -> SystemAct | None:
    """A plain "no". The policy decides whether to offer others or to ask more."""
    if not meaning.is_sure("no", call.audible, lightly=True):
        return call.try_again()
    if call.prompt.asking.type == "answer":  # to "Anything else?", with nothing picked
        return call.check(CallerAct("bye"))
    offer = call.state.offer
    shown = _ranking(call, offer.passed + len(offer.rows))
    call.search.refused(call.stock.rows_of(quote.key for quote in shown))
    if call.search.act().type == "present":
        return _next_rows(call, [])
    call.state.bookmark = None
    return call.follow_search()


def go_back(call: Conversation, meaning: Meaning) -> SystemAct | None:
    """Undo the last of these: a pick or a question about one row, a "more", a change."""
    offer = call.state.offer
    if meaning.of("back")[0].slot:
        return reopen(call, meaning)
    if not meaning.is_sure("back", call.audible):
        return call.try_again()
    if offer.chosen or offer.focus:
        return list_again(call) if len(offer.rows) > 1 else _next_rows(call, [])
    if offer.passed:
        start = max(offer.passed - OFFERED, 0)
        call.hold(Offer(_ranking(call, start + OFFERED)[start:], offer.opening, start))
    else:
        call.go_to_bookmark()
    return list_again(call)


def reopen(call: Conversation, meaning: Meaning) -> SystemAct:
    """The caller has changed their mind about a column, and has not said to what."""
    name = meaning.of("back")[0].slot
    if name and call.stock.catalogue.columns[name].role in ("ask", "filter"):
        return SystemAct("ask", name, available=call.search.matches.examples(name))
    return call.resume()


def list_again(call: Conversation) -> SystemAct:
    """Drop any pick, and read the rows from the first."""
    call.hold(replace(call.state.offer, focus=None, chosen=None, refused=False))
    return replace(call.state.question, resumed=True)


def last_word(call: Conversation, meaning: Meaning) -> SystemAct | None:
    """What a caller says of the offer along with their goodbye."""
    kinds, answering = meaning.kinds, call.prompt.asking.type == "present"
    if "select" in kinds:
        return select(call, meaning)
    if "yes" in kinds and answering:
        return agree(call, meaning)
    if kinds & {"back", "more"} or ("no" in kinds and answering):
        call.hold(replace(call.state.offer, chosen=None, refused=True))
    return None


def search(
    call: Conversation, meaning: Meaning, leaving: Bookmark | None = None
) -> SystemAct | None:
    """Let the tracker hear the turn. If that brings an offer, answer what was asked about it."""
    prompt = call.prompt.asking
    question = prompt if prompt.type == "ask" and not call.state.closing else call.state.question
    before = call.search.query()
    make_way(call, meaning)
    if meaning.hypotheses:
        note_words(call, meaning.hypotheses[0])
    if not call.search.hear(meaning.hypotheses, question):
        return None
    admit_release(call, meaning, before)
    refile(call, before)
    skip_idle_check(call)
    call.search.check_first(call.stock.catalogue.name or "")
    admit_descriptions(call, before)
    earlier = call.state.bookmark
    call.state.bookmark = leaving or earlier
    if call.search.act().type in ("ask", "present") and call.is_as_bookmarked():
        call.go_to_bookmark()  # the change was a mishearing, or changed nothing
        call.state.bookmark = earlier if leaving else None
        if "more" in meaning.kinds:
            return None
        if leaving and meaning.confidence("wish") >= CLEAR_FROM:  # a fainter one may have been lost
            return _reassure(call, meaning)
        return call.resume()
    if meaning.is_sure("show", call.audible):
        call.search.show()
    act = call.follow_search()
    requests = meaning.of("request")
    if act.type == "present" and requests and (call.state.offer.subject or requests[0].op):
        return answer(call, meaning)
    return act


def _reassure(call: Conversation, meaning: Meaning) -> SystemAct:
    """A wish that one row already meets is mostly a question: "and it has no peanuts?"."""
    columns = call.stock.catalogue.columns
    names = dict.fromkeys(act.slot for act in meaning.of("wish") if act.slot and act.value)
    fields = tuple(name for name in names if columns[name].role in ("ask", "filter"))
    if fields and len(fields) == len(names) and len(call.state.offer.rows) == 1:
        return SystemAct("answer", fields=fields, question=call.resume())
    admit_no_change(call, meaning)
    return call.resume()


def row_meant(call: Conversation, act: CallerAct) -> Quote | None:
    offer = call.state.offer
    if not act.index:
        return call.being_read or offer.subject
    if act.index == -1 and offer.unheard:  # the last that they heard
        return act.among(offer.rows[: offer.told])
    return act.among(offer.rows)


def fields_asked(meaning: Meaning) -> tuple[str, ...]:
    return tuple(
        dict.fromkeys(act.slot for act in meaning.of("request") if act.slot and not act.op)
    )


def _which(call: Conversation) -> SystemAct:
    return replace(call.state.question, told=call.state.offer.told, attempt=1)


def take(call: Conversation, meaning: Meaning, row: Quote | None, kind: str) -> SystemAct | None:
    """Begin a pick. One that was heard badly, or of a row not heard in full, is put back."""
    offer = call.state.offer
    if row is None:
        return None
    unheard = row in offer.rows[offer.told :]
    sure = meaning.is_sure(kind, EXPECTED_FROM) and not unheard and row != call.being_read
    act = checkout.begin(call, row, sure, options_named(call, meaning))
    return replace(act, fields=fields_asked(meaning)) if act.type == "answer" else act


def plain_wishes(call: Conversation, meaning: Meaning) -> list[Constraint]:
    """The sentence's wishes by column, if they are all for values."""
    values: defaultdict[str, list[str]] = defaultdict(list)
    for act in meaning.of("wish"):
        column = call.stock.catalogue.columns.get(act.slot or "")
        if act.type != "inform" or act.op or not act.value or column is None:
            return []
        values[column.name].append(column.find(act.value) or act.value)
    return [Constraint(name, tuple(named)) for name, named in values.items()]


def _answer_extreme(call: Conversation, name: str, highest: bool) -> SystemAct | None:
    """Of all the rows that match, and not just of those on offer."""
    row = call.stock.extreme(name, highest, call.state.question.constraints)
    if row is None:
        call.remark = Remark("unanswerable")
        return None
    call.focus(row)
    note: Note = "highest" if highest else "lowest"
    return SystemAct("answer", fields=(name,), matches=call.search.matches.count(), note=note)


def offer_namesakes(call: Conversation) -> SystemAct | None:
    """A caller who named a row, and wants another, hears of those whose names hold its name."""
    question = call.state.question
    for wish in question.constraints:
        column = call.stock.catalogue.columns[wish.column]
        named = column.role == "name" and len(wish.values) == 1 and not wish.negated
        if named and (group := namesakes(column, wish.values[0])):
            others = CallerAct("inform", column.name, group)
            refusal = CallerAct("deny", column.name, wish.values[0])
            call.search.hear([Hypothesis((others, refusal))], question)
            call.search.show()
            return call.follow_search()
    return None


def _ranking(call: Conversation, limit: int) -> tuple[Quote, ...]:
    """The matches in the order that they are offered: the policy's own choice, then the rest."""
    rows = call.stock.rows_of(call.state.offer.opening) + call.search.matches.first(limit + OFFERED)
    return call.quotes(rows, call.state.question.constraints)[:limit]


def _next_rows(call: Conversation, kept: list[Quote]) -> SystemAct:
    offer, listing = call.state.offer, call.state.question
    shown = offer.passed + len(offer.rows)
    following = _ranking(call, shown + OFFERED - len(kept))[shown:]
    if not kept and not following:
        if act := offer_namesakes(call):
            return act
        call.hold(replace(offer, focus=None, chosen=None, refused=True))
        return replace(listing, note="no_more", told=len(offer.rows), echo=listing.constraints)
    call.hold(Offer((*kept, *following), offer.opening, shown - len(kept)))
    return replace(listing, note="more")

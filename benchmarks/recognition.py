"""PocketSphinx, a real grammar-based recogniser, against the served grammars."""

from askwise.database.catalogue import Constraint
from askwise.runtime.dialogue.acts import CallerAct, SystemAct

# Model-written. Several are not among the wordings that the grammars favour.
FRAMES = ["{} please", "I'd like {}", "I think {}", "make it {}", "I'm looking for {}", "um {}"]
POLAR = ["yes", "no", "yeah", "nope", "that's right", "no thanks", "yes please", "no it isn't"]
INDIFFERENT = ["any", "I don't care", "it doesn't matter", "I don't mind", "anything is fine"]
ONWARD = ["the first one", "the second one", "number three", "more", "how much is it", "goodbye"]
COMMANDS = ["help", "start over", "repeat that", "go back", "operator", "can you say that again"]


def trials(language, rng, rounds):
    """What kind of reply, to what prompt, in what words."""
    catalogue = language.catalogue
    slots = [slot for slot in catalogue.slots if slot.kind != "flag"]

    def value(slot):
        ways = language.spoken(slot.name)[rng.choice(slot.values)]
        return rng.choice(ways)

    def wish(*columns):
        acts = [CallerAct("inform", each.name, rng.choice(each.values)) for each in columns]
        return language.phrase(acts, rng)

    for _ in range(rounds):
        slot, other = rng.sample(slots, 2)
        ask = SystemAct("ask", slot.name)
        stated = Constraint(slot.name, (rng.choice(slot.values),))
        offer = SystemAct("present", rows=tuple(map(catalogue.row, range(3))), matches=9)
        yield "A value alone", ask, value(slot)
        yield "A value alone", SystemAct("ask", other.name), value(other)
        yield "A value in a sentence", ask, rng.choice(FRAMES).format(value(slot))
        yield "No preference", ask, rng.choice(INDIFFERENT)
        yield "Yes or no", SystemAct("confirm", slot.name, constraints=(stated,)), rng.choice(POLAR)
        yield "A reply to an offer", offer, rng.choice(ONWARD)
        yield "A command", ask, rng.choice(COMMANDS)
        yield "A value that was not asked for", ask, wish(other)
        yield "An opening with two values", SystemAct("greet"), wish(slot, other)

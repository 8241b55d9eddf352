"""What holds whatever is heard."""

import random

from hypothesis import given
from hypothesis import strategies as st

from askwise.runtime import CallerAct, Hypothesis

SAYINGS = [
    "dell", "hp or acer", "not apple", "a mac", "ryzen 5", "16 gigs", "128 gigs", "at least 1 TB",
    "under 900 dollars", "a thinkpad", "any", "any brand", "yes", "no", "more", "the second one",
    "how much", "memory", "repeat", "help", "start over", "operator", "what lovely weather",
]  # fmt: skip
hypotheses = st.builds(
    Hypothesis, text=st.sampled_from(SAYINGS), confidence=st.sampled_from([0, 0.2, 0.6, 0.9, 1])
)


@given(st.lists(st.lists(hypotheses, max_size=3), min_size=1, max_size=12))
def test_any_call_ends_and_offers_keep_to_the_high_values(ring, each_agent, script):
    call, columns = ring(each_agent), each_agent.model.catalogue.columns
    for number in range(60):
        before, heard = call.turn.state, script[number % len(script)]
        call.hear(*heard)
        assert each_agent.reply(before, heard) == call.turn
        if call.turn.done:
            break
        for row in call.turn.act.rows:
            for name, (value, level) in call.slots.items():
                if level == "HIGH" and value in columns[name].values:
                    assert row[name] == value
                elif level == "HIGH" and value.startswith("not "):
                    assert row[name] not in value[4:].split(" or ")
    assert call.turn.done


def test_a_long_call_holds_only_values_that_were_heard_for_their_slot(ring, agent):
    rng, slots = random.Random(0), agent.model.catalogue.slots
    for _ in range(60):
        call, heard = ring(agent), {slot.name: {"any"} for slot in slots}
        while not call.turn.done:
            slot, lists = rng.choice(slots), []
            for value in rng.choices(slot.values, k=3):
                heard[slot.name].add(value)
                acts = (CallerAct("inform", slot.name, value),)
                lists.append(Hypothesis(acts, confidence=0.95 / (1 + 3 * len(lists))))
            call.hear(*lists)
            assert all(value in heard[name] for name, (value, _) in call.slots.items())


@given(st.integers())
def test_no_mix_of_acts_breaks_a_call(ring, each_agent, seed):
    rng, call, slots = random.Random(seed), ring(each_agent), each_agent.model.catalogue.slots

    def act():
        slot, kind = rng.choice(slots), rng.choice(["inform", "inform", "deny", "dontcare", ""])
        bare = CallerAct(rng.choice(["yes", "no", "no", "more", "back", "request"]))
        bare = rng.choice([bare, bare, bare, CallerAct("select", index=rng.randint(1, 3))])
        return (
            CallerAct(kind, slot.name, rng.choice(slot.values))
            if kind and rng.random() < 0.6
            else bare
        )

    while not call.turn.done:
        lists = [[act() for _ in range(rng.randint(0, 3))] for _ in range(rng.randint(0, 2))]
        call.hear(*(Hypothesis(tuple(acts), confidence=rng.random()) for acts in lists))
        assert all(value != "any" or level == "HIGH" for value, level in call.slots.values())
        assert call.turn.say.endswith((".", "?"))

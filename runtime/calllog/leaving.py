"""The point of a call at which the caller gave up, in words."""

from collections.abc import Sequence

from askwise.runtime.calllog.records import Glossary
from askwise.runtime.calllog.steps import CallStep
from askwise.runtime.dialogue.acts import CALLER, INTENT
from askwise.runtime.dialogue.views import ActView

LACKS = ("unknown", "unavailable", "no_variant")  # the remarks that say so


def point_of_leaving(steps: Sequence[CallStep], glossary: Glossary) -> str:
    """`steps` ends with the last prompt that the caller heard. Bad news in it comes first."""
    act = steps[-1].act
    prompt = act.question or act
    if act.note in LACKS:
        return "When told that you do not have what they asked for"
    if act.note == "unanswerable":
        return "When told that their question has no answer"
    if prompt.type != "greet":
        return _at_prompt(prompt, glossary)
    if act.note == "faq":
        return "On hearing one of your own answers"
    if any(step.heard for step in steps):
        return "When asked again what they are looking for"
    return "At the greeting"


def _at_prompt(prompt: ActView, glossary: Glossary) -> str:
    label = glossary.label(prompt.slot or "")
    if prompt.slot == CALLER:
        return "When asked for a phone number"
    if prompt.slot == INTENT:
        picking = prompt.value == "select"
        return "When their pick was read back" if picking else "When asked if they meant a command"
    match prompt.type:
        case "ask":
            return f"When asked about {label}"
        case "confirm" | "choose":
            return f"When asked to confirm {label}"
        case "relax":
            return f"When nothing matched, and they were asked to give way on {label}"
        case "no_match":
            return "When nothing matched"
        case "present":
            return "On hearing an offer"
    return f"On hearing about one {glossary.noun}"

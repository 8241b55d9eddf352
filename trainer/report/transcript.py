"""A simulated call as a conversation on the page."""

import random
from collections.abc import Mapping, Sequence

from markupsafe import Markup

from askwise.runtime.agent import Agent
from askwise.runtime.dialogue.acts import CallerAct
from askwise.trainer.report.calls import Call


def transcript(agent: Agent, call: Call) -> Markup:
    rng, last = random.Random(0), call.turns[-1]

    def say(acts: Sequence[CallerAct]) -> str:
        return ", ".join(agent.language.phrase((act,), rng) for act in acts) or "(says nothing)"

    lines = [Markup("<li>{}</li>").format(call.turns[0].say)]
    for acts, turn in zip(call.said, call.turns[1:], strict=True):
        style, note = "", f"confidence {turn.hypotheses[0].confidence:.2f}" if turn.heard else ""
        if turn.heard != acts:
            heard = turn.heard and f"heard as “{say(turn.heard)}”, {note}"
            style, note = "bad", heard or "not recognised"
        template = Markup('<li class="caller">{}<small class="{}">{}</small></li><li>{}</li>')
        lines.append(template.format(say(acts), style, note, turn.say))

    def spell(values: Mapping[str, str]) -> str:
        columns = agent.model.catalogue.columns
        return "; ".join(f"{columns[name].label}: {values[name]}" for name in values) or "anything"

    ending = ["The caller hung up."] * (not last.act.rows and not last.done)
    if call.last_goal != call.goal:
        ending.append(f"By the end, wanted {spell(call.last_goal)}.")
    if last.act.rows and not call.success:
        offered = {name: last.act.rows[0][name] or "not given" for name in call.last_goal}
        ending.append(f"The first one offered has {spell(offered)}.")
    card = Markup('<article><h3 class="{}">{}</h3><p>Wanted {}.</p><ol>{}</ol><p>{}</p></article>')
    style = "good" if call.success else "bad"
    return card.format(style, call.ending, spell(call.goal), Markup().join(lines), " ".join(ending))

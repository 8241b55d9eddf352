"""What the telephone's keys mean at each prompt."""

from askwise.runtime.dialogue.acts import CallerAct, SystemAct

Keys = tuple[tuple[str, CallerAct], ...]

ALWAYS: Keys = (("0", CallerAct("operator")), ("*", CallerAct("help")))
YES_OR_NO: Keys = (("1", CallerAct("yes")), ("2", CallerAct("no")), *ALWAYS)
PLACES: Keys = tuple((str(place), CallerAct("select", index=place)) for place in range(1, 9))
LEAVING: Keys = (("8", CallerAct("restart")), ("9", CallerAct("bye")), *ALWAYS)


def keys(act: SystemAct) -> Keys:
    """A key that picks from a list is a `select`, of the act's constraints, examples or rows."""
    if act.type in ("confirm", "relax"):
        return YES_OR_NO
    if act.type == "choose":
        return (*PLACES[: len(act.constraints)], *ALWAYS)
    if act.type == "ask":
        return (*PLACES[: len(act.available)], ("9", CallerAct("dontcare")), *ALWAYS)
    if act.type == "present":
        return (*PLACES[: len(act.rows)], ("4", CallerAct("more")), *LEAVING)
    if act.type == "answer":
        return (("4", CallerAct("more")), *LEAVING)
    return LEAVING if act.type == "no_match" else ALWAYS

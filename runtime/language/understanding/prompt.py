"""What the system's last act means for reading the reply."""

from askwise.runtime.dialogue.acts import SystemAct


def asked_columns(prompt: SystemAct) -> tuple[str, ...]:
    """The columns that the prompt is about."""
    if prompt.type == "no_match":
        return tuple(constraint.column for constraint in prompt.constraints)
    about_a_column = prompt.slot and not prompt.slot.startswith("@")
    return (prompt.slot,) if prompt.slot and about_a_column else ()


def wants_yes_or_no(prompt: SystemAct) -> bool:
    return prompt.type in ("confirm", "relax")


def situation(prompt: SystemAct) -> str:
    """The kind of prompt, as the network is told it."""
    if prompt.type == "present":
        return "several_rows" if len(prompt.rows) > 1 else "one_row"
    if prompt.type in ("ask", "choose"):
        return "question" if asked_columns(prompt) else "greeting"
    kinds = {"confirm": "confirmation", "relax": "relaxation", "no_match": "relaxation"}
    return "answer" if prompt.type == "answer" else kinds.get(prompt.type, "greeting")

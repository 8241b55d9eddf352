"""Everything that the system says. A task file may replace any of it under `[wordings]`."""

from collections.abc import Mapping
from difflib import get_close_matches
from string import Formatter

WORDINGS = {
    "greet": "Hello. What kind of {noun} are you looking for?",
    "search": "What kind of {noun} are you looking for?",
    "search_again": "Tell me what you're looking for, such as {examples}.",
    "echo": "{wishes}.",
    # Questions, for columns that have no `question` of their own.
    "ask": "Which {label} would you like?",
    "ask_number": "What {label} would you like?",
    "ask_amount": "How much {label} would you like?",
    "ask_count": "How many {label} would you like?",
    "ask_price": "How much would you like to spend?",
    "ask_flag": "Would you like one {feature}?",
    "ask_place": "What should it be {label}?",
    "ask_relation": "{label} what?",
    "ask_sleeps": "How many people should it sleep?",
    "ask_origin": "Where should it be from?",
    "ask_destination": "Where to?",
    "ask_quality": "Should it be {label}?",
    "ask_choice": "Would you like {examples}?",
    "ask_again": "{question} You can say {examples}. Or say any.",
    "ask_last": "Please choose the {label}, such as {examples}. If you don't mind which, say any.",
    "yes_or_no": "Please say yes or no.",
    "yes_or_no_last": "I just need a yes or a no.",
    "confirm": "Did you say {wish}?",
    "confirm_bye": "Would you like to end the call?",
    "confirm_restart": "Would you like to start over?",
    "confirm_operator": "Would you like to speak to a person?",
    "confirm_select": "Would you like {row}?",
    "choose": "Was that {choices}?",
    "choose_column": "Is {value} for {choices}?",
    "choose_again": "You can say the first or the second.",
    "relax": "Sorry, {blocked}. {instead} Would {any} do?",
    "relax_feature": "Sorry, {blocked}. Shall I drop that requirement?",
    "blocked": "I have no match for {wish}",
    "blocked_by_rest": "with the rest of what you asked for, I have no match for {wish}",
    "no_match": "Sorry, I have no match for {wishes}. {instead} What would you like to change?",
    "no_match_again": "You can change or drop any of that, or say start over.",
    "instead": "I do have {available}.",
    # Offers.
    "found": "I found {matches} {nouns}.",
    "row": "{ordinal}, {row}.",
    "present_one": "I found {row}. Would you like it?",
    "present_all": "{found} {rows} Which would you like?",
    "present_some": "{found} {rows} Pick one, or say more.",
    "present_again": "You can say the first one, ask about any of them, or change your search.",
    "present_one_again": "You can say yes, ask about it, or change your search.",
    "present_last": "You can take it after all, change your search, or say goodbye.",
    "describe": "That's {row}.",
    "selected": "You've chosen {row}.",
    "answer": "The {label} is {value}.",
    "answer_plural": "The {label} are {value}.",
    "answer_count": "It has {value}.",
    "answer_place": "It's {label} {value}.",
    "answer_relation": "It {label} {value}.",
    "answer_text": "{value}.",
    "answer_yes": "Yes, it comes {feature}.",
    "answer_no": "No, it doesn't come {feature}.",
    "answer_quality": "It's {feature}.",
    "answer_missing": "Sorry, that isn't listed.",
    "anything_else": "Anything else?",
    "anything_else_again": "You can ask about it, say more, start over, or say goodbye.",
    # The call itself.
    "help": "I can find you {a_noun} by {labels}. You can say repeat or start over at any time.",
    "in_stock": "I have {available}.",
    "help_operator": "To reach a person, say operator.",
    "keypad": "You can also use the keypad. {keys}",
    "key": "For {meaning}, press {key}.",
    "transfer": "Please hold while I put you through.",
    "bye": "Thanks for calling. Goodbye.",
    # Notes, said first.
    "not_understood": "Sorry, I didn't catch that.",
    "not_understood_again": "Sorry, I still didn't get that.",
    "restarted": "Okay, let's start over.",
    "interrupted": "Sorry, I lost track of our call, so let's start again.",
    "no_wish": "I didn't catch any details.",
    "more": "Here's what else I have.",
    "no_more": "That's all I have.",
    "nothing_offered": "Let's find {a_noun} first.",
    "no_operator": "Sorry, there's no one I can put you through to.",
    "giving_up": "Sorry, I'm having trouble helping you.",
}
# Placeholders that a wording may use, although the default does not.
_UNUSED = {
    "label": "ask_price ask_flag ask_choice ask_again confirm choose relax relax_feature "
    "answer_text answer_yes answer_no answer_count answer_quality answer_missing",
    "question": "ask_last",
    "wish": "relax relax_feature",
    "matches": "present_one",
}


def wordings(own: Mapping[str, str], nouns: Mapping[str, str]) -> dict[str, str]:
    """Templates for `str.format`, with the task's own in place and the nouns filled in."""
    if key := min(own.keys() - WORDINGS.keys(), default=None):
        nearest = get_close_matches(key, WORDINGS, 1, 0)[0]
        raise ValueError(f"wordings.{key} is not a wording; the nearest is {nearest}")
    return {key: _template(key, own.get(key, text), nouns) for key, text in WORDINGS.items()}


def _template(key: str, text: str, nouns: Mapping[str, str]) -> str:
    """Only bare names pass, since `str.format` would also follow attributes and indices."""
    allowed = {name for _, name, _, _ in Formatter().parse(WORDINGS[key]) if name} | nouns.keys()
    allowed |= {name for name, keys in _UNUSED.items() if key in keys.split()}
    try:
        pieces = list(Formatter().parse(text))
    except ValueError:
        raise ValueError(
            f"wordings.{key} has an unmatched brace; write {{{{ or }}}} for one"
        ) from None
    template = ""
    for literal, name, spec, conversion in pieces:
        if name is not None and (name not in allowed or spec or conversion):
            known = ", ".join(f"{{{each}}}" for each in sorted(allowed))
            raise ValueError(f"wordings.{key} cannot use {{{name}}} like that; it can use {known}")
        literal += nouns.get(name or "", "")
        template += literal.replace("{", "{{").replace("}", "}}")
        template += f"{{{name}}}" if name and name not in nouns else ""
    return template

"""The templates of `en/wordings.toml`, with a task's own in their place."""

import tomllib
from collections.abc import Mapping
from difflib import get_close_matches
from importlib.resources import files
from string import Formatter

WORDINGS: dict[str, str] = tomllib.loads(
    files("askwise.runtime.language.en").joinpath("wordings.toml").read_text("utf-8")
)
# Placeholders that a wording may use, although the default does not.
_UNUSED = {
    "label": "ask_price ask_flag ask_choice ask_again ask_variant confirm confirm_any choose "
    "relax relax_feature answer_text answer_yes answer_no answer_count "
    "answer_other answer_quality answer_missing",
    "feature": "answer_yes answer_no",
    "question": "ask_last",
    "wish": "relax relax_feature",
    "matches": "present_one",
}


class Wordings:
    """Fills in templates by their keys. Raises ValueError for a bad key or placeholder in `own`."""

    def __init__(self, own: Mapping[str, str], nouns: Mapping[str, str]) -> None:
        if key := min(own.keys() - WORDINGS.keys(), default=None):
            nearest = get_close_matches(key, WORDINGS, 1, 0)[0]
            raise ValueError(f"wordings.{key} is not a wording; the nearest is {nearest}")
        self._templates = {
            key: _template(key, own.get(key, text), nouns) for key, text in WORDINGS.items()
        }

    def __call__(self, key: str, /, **fields: object) -> str:
        """A sentence. A value may open it, but "iPhone" keeps its spelling."""
        text = self.clause(key, **fields)
        return text if text[1:2].isupper() else text[:1].upper() + text[1:]

    def clause(self, key: str, /, **fields: object) -> str:
        return self._templates[key].format_map(fields)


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

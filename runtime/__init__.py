"""A live call: the model, the dialogue core, the language and the server.

The names here load when first used, so that reading a task file does not start the compiler.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from askwise.runtime.agent import Agent, Turn
    from askwise.runtime.dialogue.acts import CallerAct, Hypothesis
    from askwise.runtime.model import Model

__all__ = ["Agent", "CallerAct", "Hypothesis", "Model", "Turn"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.agent"), name)

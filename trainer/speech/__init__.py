"""The real recogniser, measured on synthesised callers. It needs the extra `speech`, and flite."""

from askwise.runtime.speech import DEFAULT_MODEL, Listener
from askwise.trainer.speech.channel import VOICES, synthesize, telephone
from askwise.trainer.speech.drill import Confusion, confusions, drill

__all__ = [
    "DEFAULT_MODEL",
    "VOICES",
    "Confusion",
    "Listener",
    "confusions",
    "drill",
    "synthesize",
    "telephone",
]

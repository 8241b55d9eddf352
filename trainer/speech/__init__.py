"""The real recogniser, measured on synthesised callers. It needs the extra `speech`, and flite."""

import askwise.runtime.speech  # noqa: F401  (first, since it says how to install what is missing)
from askwise.trainer.speech.channel import VOICES, synthesize, telephone
from askwise.trainer.speech.drill import Confusion, confusions, drill

__all__ = ["VOICES", "Confusion", "confusions", "drill", "synthesize", "telephone"]

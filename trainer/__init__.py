"""Learning, offline.

The names here load when first used, so that reading a corpus does not start the compiler.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from askwise.trainer.evaluation import evaluate
    from askwise.trainer.training import train

__all__ = ["evaluate", "train"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = "training" if name == "train" else "evaluation"
    return getattr(import_module(f"{__name__}.{module}"), name)

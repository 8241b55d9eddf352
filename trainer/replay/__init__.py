"""Read recorded calls again with a model, and score them where they are labelled."""

from askwise.trainer.replay.player import Player, ReplayedTurn
from askwise.trainer.replay.recordings import RecordedCall, RecordedTurn, read_recordings
from askwise.trainer.replay.scoring import Miss, ReplayScore

__all__ = [
    "Miss",
    "Player",
    "RecordedCall",
    "RecordedTurn",
    "ReplayScore",
    "ReplayedTurn",
    "read_recordings",
]

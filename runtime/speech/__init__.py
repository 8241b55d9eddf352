"""Offline speech recognition: a WAV file in, an N-best list out. It needs the extra `speech`."""

try:
    from askwise.runtime.speech.listener import Listener
    from askwise.runtime.speech.whisper import DEFAULT_MODEL
except ModuleNotFoundError as error:
    raise ValueError(f"speech needs {error.name}: pip install '.[speech]'") from error

__all__ = ["DEFAULT_MODEL", "Listener"]

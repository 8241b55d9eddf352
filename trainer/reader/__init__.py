"""Adapts the sentence encoder that reads callers. Run it as `python -m askwise.trainer.reader`."""

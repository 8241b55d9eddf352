"""Models learned from real dialogues."""

"""The ways to choose the next action."""

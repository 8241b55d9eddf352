"""The simulated world: caller, recogniser and cost."""

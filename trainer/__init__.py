"""Learning, offline."""

"""From what was heard to what the caller is taken to want."""

"""From a caller's words to acts."""

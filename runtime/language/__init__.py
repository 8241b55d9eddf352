"""What the system says and what callers may say."""

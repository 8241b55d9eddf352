"""All that is English, as data."""

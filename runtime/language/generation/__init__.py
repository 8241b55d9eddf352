"""From a system act to words."""

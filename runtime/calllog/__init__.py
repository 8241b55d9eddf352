"""The call log: its file, its writer and its readers."""

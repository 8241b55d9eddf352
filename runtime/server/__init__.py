"""The Flask routes, the call log and the web phone."""

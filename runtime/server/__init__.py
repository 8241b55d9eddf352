"""The Flask routes, the call log and the web phone."""

from askwise.runtime.server.app import create_app
from askwise.runtime.server.log import read_calls

__all__ = ["create_app", "read_calls"]

"""The Flask routes, the call log and the web phone."""

from askwise.runtime.server.app import create_app
from askwise.runtime.server.exchange import Exchange
from askwise.runtime.server.log import prune_calls, read_calls
from askwise.runtime.server.recorder import CallLog
from askwise.runtime.server.summary import summarize_calls

__all__ = ["CallLog", "Exchange", "create_app", "prune_calls", "read_calls", "summarize_calls"]

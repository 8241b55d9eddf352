"""A text-mode VoiceXML browser. It knows only the W3C formats, and nothing of our server."""

from askwise.voicexml.browser.interpreter import Browser, CallerSide, Ending

__all__ = ["Browser", "CallerSide", "Ending"]

"""A text-mode VoiceXML browser. It knows only the W3C formats, and nothing of our server."""

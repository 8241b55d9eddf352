"""The W3C formats: VoiceXML and SRGS, and a text-mode browser for them."""

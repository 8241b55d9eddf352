"""Live audio: taking turns with a caller, over SIP or a WebSocket. It needs the extra `speech`."""

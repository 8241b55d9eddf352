"""A live call: the model, the dialogue core, the language and the server."""

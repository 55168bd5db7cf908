"""Finding lessons in a conversation with no model and no network."""

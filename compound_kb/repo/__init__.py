"""Git, settings and local state."""

"""Claude Code. Its hooks have the common form, which `clients/event.py` reads."""

"""Guards as files: reading them, matching them, and proving them on their examples."""

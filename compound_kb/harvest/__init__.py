"""From conversations to candidates."""

"""What recurs across conversations: commands that keep failing, errors that return, and words that must be repeated."""

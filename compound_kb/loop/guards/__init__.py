"""Guards at work: running them, proving them against history, and drafting them from a lesson."""

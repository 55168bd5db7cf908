"""The index, ranking and similarity."""

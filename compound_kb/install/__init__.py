"""Wiring kb into a repository, and taking it out again."""

"""Drafting and judging lessons with a model."""

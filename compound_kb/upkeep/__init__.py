"""Keeping a store sound."""

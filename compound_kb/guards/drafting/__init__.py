"""Drafting a guard from a lesson."""

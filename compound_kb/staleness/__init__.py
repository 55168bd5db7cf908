"""Lessons that the code has left behind, for the audit and for recall."""

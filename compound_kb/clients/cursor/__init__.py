"""Cursor, as its documentation describes it. It was not run."""

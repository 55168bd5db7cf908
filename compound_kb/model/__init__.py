"""Asking a language model for JSON."""

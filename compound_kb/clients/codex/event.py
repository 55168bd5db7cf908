"""Codex's hooks have the common form, with less in it."""

from compound_kb.clients.event import Event


class CodexEvent(Event):
    reports_failures = False  # it has no event for one, and current versions give no exit code

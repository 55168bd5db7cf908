"""Codex's hooks have the common form, with less in it. They run in a daemon that all its terminals share."""

from compound_kb.clients.event import Event


class CodexEvent(Event):
    reports_failures = False  # it has no event for one, and current versions give no exit code
    ends_late = True

    @property
    def has_terminals_environment(self) -> bool:
        """The daemon has that of whichever terminal started it. `codex exec` uses no daemon."""
        from pathlib import Path

        from compound_kb.clients.codex import transcripts

        return transcripts.source_of(Path(self.transcript)) == "exec" if self.transcript else True

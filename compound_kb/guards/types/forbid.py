"""`forbid`: a pattern in added lines. An example is a line or a few."""

from compound_kb.guards.types.lines import LineGuard


class Forbid(LineGuard):
    NEEDS = ("pattern",)
    TAKES = ("paths", "unless")

"""Make a git repository remember what its coding agents and people learn."""

__version__ = "0.1.0"

"""GitHub Copilot, as the CLI and in VS Code. They read the same files of hooks."""

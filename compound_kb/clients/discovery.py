"""Finding the conversations of one working tree, or of a worktree of its clone that is gone."""

from pathlib import Path

from compound_kb.clients.reading import FORMATS
from compound_kb.transcripts.project import Project


def find(root: str) -> dict[Path, str]:
    """Each with its format, which names its client. Oldest first, by the time of the last write."""
    project = Project(root)
    dated = []
    for format in FORMATS:
        for path in format.find(project):
            try:
                status = path.stat()
            except OSError:  # its agent has just cleaned it up
                continue
            if status.st_size:
                dated.append((status.st_mtime, path, format.name))
    return {path: name for _, path, name in sorted(dated)}

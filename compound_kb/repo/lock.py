"""The lock that all worktrees of a clone share. Whoever changes records takes it through `writing.apply.exclusive`."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from compound_kb.errors import KbError
from compound_kb.repo import handover
from compound_kb.repo.repository import Repo

_WAIT_SECONDS = 300


@contextmanager
def locked(repo: Repo) -> Iterator[None]:
    """Enough for a change to local state."""
    if repo.sandboxed:
        handover.prepare(repo)
    folders = [] if repo.sandboxed else [repo.shared_state("")]
    if handover.is_ours(repo):
        folders.append(repo.handover())
    try:
        with ExitStack() as locks:
            for folder in folders:
                os.makedirs(folder, exist_ok=True)
                locks.enter_context(FileLock(Path(folder, "lock"), timeout=_WAIT_SECONDS, is_singleton=True))
            yield
            if not repo.sandboxed:
                handover.remove_if_done(repo)
    except Timeout:
        raise KbError(f"Another kb has been writing here for {_WAIT_SECONDS} seconds. Let it finish.") from None

"""Working in a clone that lacks the content of some files, as one from a size-limited mirror does."""

from collections.abc import Callable
from typing import TypeVar

from compound_kb.errors import KbError
from compound_kb.repo.git import Git
from compound_kb.text import counted, printable

Result = TypeVar("Result")


def around(git: Git, work: Callable[[], Result]) -> Result:
    """Looking for gaps walks the whole history, so it waits until git has failed."""
    try:
        return work()
    except KbError:
        git.skipped = _lacking(git)
        if not git.skipped:
            raise
    return work()


def notice(git: Git) -> str:
    files, first = counted(len(git.skipped), "file"), printable(git.skipped[0])
    return f"kb: Skipped {files} whose content this clone lacks{', such as' if git.skipped[1:] else ':'} {first}."


def _lacking(git: Git) -> list[str]:
    if not git.commit("HEAD"):
        return []
    listed = git.output("rev-list", "--objects", "--quiet", "--missing=print", "HEAD", "--").decode()
    missing = set(listed.replace("?", "").split())
    if not missing:
        return []
    options = ("--no-show-signature", "--format=", "--raw", "--root", "-m", "--no-abbrev", "--no-renames")
    fields = git.names("log", *options, "HEAD", "--")
    changed = zip(fields[::2], fields[1::2], strict=True)
    return sorted({path for facts, path in changed if missing.intersection(facts.split())})

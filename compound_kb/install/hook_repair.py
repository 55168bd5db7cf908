"""Putting right the hook that release 1 left in a clone.

That renamed the user's hook, which disabled one that goes by its name, and took a kb that cannot start for a finding.
"""

import os
from contextlib import suppress
from pathlib import Path

from compound_kb.install import hook_script, moved_hook
from compound_kb.install.hook_script import ASIDE, CHAIN_OF_RELEASE_1, NAMES, SHEBANG
from compound_kb.repo import files
from compound_kb.repo.location import Location

_ONCE = f'{SHEBANG}# kb left this for the commit during which it repaired the hook.\nrm -f "$0"\n'


def repair(location: Location, folder: Path) -> str:
    """Returns what the user should hear. A hook that cannot be written goes on as it was."""
    git_dir, said = Path(location.common_dir).resolve(), ""
    folder = folder.resolve()
    if git_dir in folder.parents:
        with suppress(OSError):
            for hook in (folder / name for name in NAMES):
                if (files.read_bytes(_aside(hook), len(_ONCE)) or b"") == _ONCE.encode():
                    _aside(hook).unlink()
                if not hook.is_symlink():
                    said = _repair(hook, git_dir) or said
    return said


def _aside(hook: Path) -> Path:
    return hook.with_name(hook.name + ASIDE)


def _repair(hook: Path, git_dir: Path) -> str:
    before = os.fsdecode(files.read_bytes(hook) or b"")
    text = hook_script.with_todays_check(before)
    # The pre-commit framework may have renamed ours since, and not the user's.
    theirs = next(filter(os.path.lexists, (_aside(hook), _aside(hook.with_name(NAMES[0])))), None)
    if not theirs or CHAIN_OF_RELEASE_1 not in text:
        if text != before:
            files.replace(hook, os.fsencode(text))
        return ""
    is_all_ours = hook_script.BLOCK.sub("", text) == SHEBANG + CHAIN_OF_RELEASE_1
    script = files.read_bytes(theirs) or b""
    if is_all_ours and (hook_script.is_overcommit(script) or moved_hook.would_miss_its_neighbours(script, hook.parent)):
        os.replace(theirs, hook)
        _finish_this_commit(hook, f'[ ! -x "${{0%{ASIDE}}}" ] || exec "${{0%{ASIDE}}}" "$@"\n')
        return "put your pre-commit hook back, since it works only in its own place. `kb status` says how to add kb."
    moved_hook.make_way(theirs, hook, git_dir, lambda chain: text.replace(CHAIN_OF_RELEASE_1, chain))
    if found := moved_hook.chain_in(os.fsdecode(hook.read_bytes()), git_dir):
        _finish_this_commit(hook, found[0])
    return "your own pre-commit hook has its name back, which an earlier kb had changed. It runs after kb's check."


def _finish_this_commit(hook: Path, lines: str) -> None:
    """The shell that called us still reads the old script, and looks for the user's hook under the old name."""
    if "GIT_INDEX_FILE" in os.environ:
        files.replace(_aside(hook), os.fsencode(_ONCE + lines), 0o755)

"""A hook that cannot take our lines makes way for ours, which then runs it.

It keeps its name, and moves to a folder beside the hooks' own. So it can still pick its job by its name, a relative
link still leads to its target, and `..` is what it was. Links in that folder stand in for its neighbours.
"""

import os
import re
import shlex
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path

from compound_kb.install.hook_script import ASIDE
from compound_kb.repo import files

# The links are made at each commit, since neighbours come and go.
_CHAIN = """\
# Your own hook has moved, and runs from there. `kb init --remove` moves it back.
theirs=$(git rev-parse --git-common-dir)/{place}
here=${{theirs%/*}} hooks=../{hooks}
for each in "$here"/* "$here"/.[!.]*; do
  [ ! -h "$each" ] || [ -e "$each" ] || [ "$each" = "$theirs" ] || rm -f "$each"
done
for each in "$here/$hooks"/* "$here/$hooks"/.[!.]*; do
  name=${{each##*/}}
  case $name in *.sample | *{aside} | "${{theirs##*/}}") continue ;; esac
  [ ! -e "$each" ] || [ -e "$here/$name" ] || ln -s "$hooks/$name" "$here/$name"
done
[ ! -x "$theirs" ] || exec "$theirs" "$@"
"""
_OUR_CHAIN = re.compile(r'(?ms)^# Your own hook has moved[^\n]*\ntheirs=[^\n]*?\)/([^\n]+)\n.*?exec "\$theirs" "\$@"\n')


def would_miss_its_neighbours(script: bytes, folder: Path) -> bool:
    """`find` does not follow links."""
    searches = re.search(rb"""(?m)^[^#\n]*\bfind\s+["']?[$`]""", script)
    ours = (".sample", ASIDE)
    return bool(searches) and any(each.name != "pre-commit" and each.suffix not in ours for each in folder.iterdir())


def make_way(theirs: Path, hook: Path, git_dir: Path, script: Callable[[str], str]) -> None:
    """Move `theirs`, and write at `hook` the `script` that is made with the lines that run it."""
    # A folder that is taken holds a hook which some renamed copy of ours may still run.
    endings = (ASIDE if number == 1 else f"{ASIDE}-{number}" for number in count(1))
    folders = (hook.parent.with_name(hook.parent.name + ending) for ending in endings)
    place = next(folder for folder in folders if not os.path.lexists(folder)) / theirs.name.removesuffix(ASIDE)
    chain = _CHAIN.format(
        place=shlex.quote(place.relative_to(git_dir).as_posix()), hooks=shlex.quote(hook.parent.name), aside=ASIDE
    )
    place.parent.mkdir()
    theirs.rename(place)
    try:
        files.replace(hook, os.fsencode(script(chain)), 0o755)
    except BaseException:
        place.rename(theirs)
        place.parent.rmdir()
        raise


def chain_in(script: str, git_dir: Path) -> tuple[str, Path] | None:
    """The lines that run a moved hook, and where that is."""
    found = _OUR_CHAIN.search(script)
    return (found[0], git_dir / shlex.split(found[1])[0]) if found else None


def move_back(place: Path, hook: Path) -> None:
    """With whatever it has written beside itself."""
    os.replace(place, hook)
    for each in list(place.parent.iterdir()):
        home = hook.with_name(each.name)
        if each.is_symlink() and os.readlink(each) == f"../{hook.parent.name}/{each.name}":
            each.unlink()
        elif not os.path.lexists(home):
            each.rename(home)
    with suppress(OSError):
        place.parent.rmdir()

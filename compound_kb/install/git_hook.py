"""The pre-commit hook, placed so that it really runs and whatever was there keeps running."""

import os
import re
from functools import partial
from pathlib import Path
from typing import NamedTuple

from compound_kb.install import hook_repair, hook_script, moved_hook
from compound_kb.install.hook_script import BLOCK, COMMAND, NAMES, ONE_LINE, SHEBANG
from compound_kb.repo import files
from compound_kb.repo.repository import Repo
from compound_kb.writing.draft import Draft

_OVERCOMMIT_FILES = (".overcommit.yml", ".local-overcommit.yml")
_LEFTHOOK_FILES = [
    f"{dot}lefthook{local}.{ending}"
    for dot in ("", ".")
    for local in ("", "-local")
    for ending in ("yml", "yaml", "toml", "json")
]


class Site(NamedTuple):
    path: str  # from the root if the file is shared through git, else absolute; empty if it is not ours to edit
    advice: str = ""  # what the user must do in that case


def _hooks_folder(repo: Repo) -> Path:
    return Path(repo.root, repo.git.value("rev-parse", "--git-path", "hooks")).resolve()


def _hook_in(repo: Repo, path: Path) -> bytes:
    """A hook that came with the repository is not followed out of it. One that the user installed is."""
    leads_out = repo.relative(str(path.parent)) and not repo.relative(str(path))
    return b"" if leads_out else files.read_bytes(path) or b""


def _named_in_config(repo: Repo, hook: bytes) -> bool:
    managers = {
        b"lefthook": (_LEFTHOOK_FILES, COMMAND),
        b"pre-commit.com": ([".pre-commit-config.yaml"], f"kb-check|{COMMAND}"),
        b"Overcommit": (_OVERCOMMIT_FILES, r"kb\W+check\W+staged"),
    }
    return any(
        sign in hook and re.search(call, repo.read(name)) for sign, (names, call) in managers.items() for name in names
    )


def site(repo: Repo) -> Site:
    folder = _hooks_folder(repo)
    path = folder / "pre-commit"
    hook = _hook_in(repo, path)
    lefthook = next((name for name in _LEFTHOOK_FILES if repo.path(name).exists()), "")
    if lefthook or b"lefthook" in hook:
        return Site(
            "",
            "lefthook runs this repository's hooks. Add `- run: "
            f"{ONE_LINE}` under `pre-commit.jobs` in {lefthook or 'lefthook.yml'}.",
        )
    if hook_script.is_overcommit(hook):
        return Site(
            "",
            f"Overcommit runs this repository's hooks. Add `Kb: {{enabled: true, command: [sh, -c, '{ONE_LINE}']}}` "
            f"under `PreCommit` in {_OVERCOMMIT_FILES[0]}, and run `overcommit --sign`.",
        )
    inside = repo.relative(str(folder))
    if inside and folder.name == "_" and (folder.parent.name == ".husky" or (folder / "h").is_file()):
        return Site(f"{inside.removesuffix('_')}pre-commit")
    by_hand = f"Add `{ONE_LINE} || exit 1` to {path}."
    if not inside and Path(repo.common_dir).resolve() not in folder.parents:
        return Site("", f"core.hooksPath leads outside this repository. {by_hand}")
    if inside:
        if not repo.relative(str(path)):
            return Site("", f"{inside}/pre-commit leads outside this repository. {by_hand}")
        if os.path.lexists(path) and not (hook_script.is_shell(hook) and os.access(path, os.X_OK)):
            return Site("", f"{inside}/pre-commit is not an executable shell script. Make it run `{ONE_LINE}`.")
        return Site(f"{inside}/pre-commit")
    # The pre-commit framework rewrites its own hook, and runs this one first.
    if b"pre-commit.com" in hook:
        path = folder / "pre-commit.legacy"
    if not _takes_our_lines(path) and moved_hook.would_miss_its_neighbours(_hook_in(repo, path), folder):
        return Site("", f"{path} searches its folder, so kb cannot move it. Make it run `{ONE_LINE}`.")
    return Site(str(path))


def _takes_our_lines(path: Path) -> bool:
    """A file that has other names is the user's elsewhere too. A bare shebang could not be told from one of ours."""
    content = files.read_bytes(path) or b""
    is_script = hook_script.is_shell(content) and content != SHEBANG.encode() and os.access(path, os.X_OK)
    return is_script and not path.is_symlink() and path.stat().st_nlink == 1


def problem(repo: Repo) -> str:
    """Why a commit would not be checked, with the cure; empty if it would."""
    hook = _hooks_folder(repo) / "pre-commit"
    where = site(repo)
    own = _hook_in(repo, repo.path(where.path)) if where.path else b""
    active = _hook_in(repo, hook)
    if hook_script.calls_kb(active + b"\n" + own) or _named_in_config(repo, active):
        return (
            ""
            if os.access(hook, os.X_OK)
            else f"{hook} is missing or not executable. Make it so, or reinstall your hooks."
        )
    return where.advice or "It is not installed. Run `kb init`."


def warnings(repo: Repo) -> list[str]:
    """A hook that is shared through git changes only by a commit, so it is not repaired unasked."""
    path = site(repo).path
    if not _is_shared_and_outdated(repo, path):
        return []
    return [f"{path} would refuse every commit if kb could not start; `kb init` stages the repair"]


def _is_shared_and_outdated(repo: Repo, path: str) -> bool:
    is_shared = bool(path) and not os.path.isabs(path)
    return is_shared and hook_script.CHECK_OF_RELEASE_1.encode() in _hook_in(repo, repo.path(path))


def repair(repo: Repo) -> str:
    return hook_repair.repair(repo, _hooks_folder(repo))


def plan_install(repo: Repo, draft: Draft) -> None:
    """A hook that is shared through git is edited and staged like any other file."""
    path = site(repo).path
    if path and not os.path.isabs(path) and (problem(repo) or _is_shared_and_outdated(repo, path)):
        change = partial(hook_script.with_block, shared=True, serves_other_hooks=repo.path(path).is_symlink())
        draft.edit(path, change, executable=True)


def install_local(repo: Repo) -> None:
    repair(repo)
    name = site(repo).path
    if not os.path.isabs(name):
        return
    path = Path(name)
    text = os.fsdecode(files.read_bytes(path) or b"")
    if not problem(repo) and (path.is_symlink() or "# kb:begin" not in text):
        return  # the user calls kb in their own way
    if _takes_our_lines(path) or not os.path.lexists(path):
        files.replace(path, os.fsencode(hook_script.with_block(text, shared=False)), None if text else 0o755)
    elif not BLOCK.search(text):  # else it is ours, turned off, and `problem` says so
        git_dir = Path(repo.common_dir).resolve()
        moved_hook.make_way(path, path, git_dir, lambda chain: hook_script.with_block(SHEBANG + chain, shared=False))


def plan_removal(repo: Repo, draft: Draft) -> None:
    path = site(repo).path
    if path and not os.path.isabs(path) and BLOCK.search(text := draft.read(path) or ""):
        if BLOCK.sub("", text) == SHEBANG:
            draft.delete(path)
        else:
            draft.edit(path, lambda text: BLOCK.sub("", text))


def remove_local(repo: Repo) -> bool:
    """Returns whether there was anything to remove."""
    git_dir, removed = Path(repo.common_dir).resolve(), False
    for folder in {_hooks_folder(repo), (git_dir / "hooks").resolve()}:
        if git_dir in folder.parents:
            removed |= bool(hook_repair.repair(repo, folder))
            for name in NAMES:
                removed |= _remove_from(folder / name, git_dir)
    return removed


def _remove_from(path: Path, git_dir: Path) -> bool:
    text = "" if path.is_symlink() else os.fsdecode(files.read_bytes(path) or b"")
    rest = BLOCK.sub("", text)
    chain, place = moved_hook.chain_in(rest, git_dir) or ("", None)
    if place and rest == SHEBANG + chain and os.path.lexists(place):
        moved_hook.move_back(place, path)
    elif rest == text:
        return False
    elif rest == SHEBANG + chain:
        path.unlink()
    else:
        files.replace(path, os.fsencode(rest))  # with lines that the user has added, it goes on running theirs
    return True

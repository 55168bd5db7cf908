"""The pre-commit hook, placed so that it really runs and whatever was there keeps running."""

import os
import re
import shlex
import sys
from pathlib import Path
from typing import NamedTuple

from compound_kb.repo import files
from compound_kb.repo.repository import Repo
from compound_kb.writing.draft import Draft

COMMAND = "kb check --staged"
_BLOCK = re.compile(r"(?ms)^# kb:begin.*?^# kb:end\r?\n")
_SHELL = re.compile(rb"#![^\n]*\b(?:ba|da|z|k)?sh\b[^\n]*\n")
_SHEBANG = "#!/bin/sh\n"
_ASIDE = ".before-kb"
_CHAIN = f'[ ! -x "$0{_ASIDE}" ] || exec "$0{_ASIDE}" "$@"\n'
_LEFTHOOK_FILES = [
    f"{dot}lefthook{local}.{ending}"
    for dot in ("", ".")
    for local in ("", "-local")
    for ending in ("yml", "yaml", "toml", "json")
]


class Site(NamedTuple):
    path: str  # from the root if the file is shared through git, else absolute; empty if it is not ours to edit
    advice: str = ""  # what the user must do in that case


def _block(shared: bool) -> str:
    """Only a finding (exit 1) refuses the commit, and a machine without kb passes."""
    program = Path(sys.argv[0]).absolute()
    # A git client with a window often has a shorter PATH than the shell in which kb was installed.
    here = "" if shared or program.stem != "kb" else f'[ -n "$kb" ] || kb={shlex.quote(program.as_posix())}\n'
    return (
        "# kb:begin (`kb init --remove` takes this out)\n"
        'kb=$(command -v kb) || kb=""\n'
        f"{here}"
        '[ ! -x "$kb" ] || "$kb" check --staged || [ $? -ne 1 ] || exit 1\n'
        "# kb:end\n"
    )


def _hooks_folder(repo: Repo) -> Path:
    return Path(repo.root, repo.git.value("rev-parse", "--git-path", "hooks")).resolve()


def _hook_in(repo: Repo, path: Path) -> bytes:
    """A hook that came with the repository is not followed out of it. One that the user installed is."""
    leads_out = repo.relative(str(path.parent)) and not repo.relative(str(path))
    return b"" if leads_out else files.read_bytes(path) or b""


def _named_in_config(repo: Repo, hook: bytes) -> bool:
    by_lefthook = b"lefthook" in hook and any(COMMAND in repo.read(name) for name in _LEFTHOOK_FILES)
    return by_lefthook or (
        b"pre-commit.com" in hook and bool(re.search(f"kb-check|{COMMAND}", repo.read(".pre-commit-config.yaml")))
    )


def site(repo: Repo) -> Site:
    folder = _hooks_folder(repo)
    hook = _hook_in(repo, folder / "pre-commit")
    lefthook = next((name for name in _LEFTHOOK_FILES if repo.path(name).exists()), "")
    if lefthook or b"lefthook" in hook:
        return Site(
            "",
            "lefthook runs this repository's hooks. Add `- run: "
            f"{COMMAND}` under `pre-commit.jobs` in {lefthook or 'lefthook.yml'}.",
        )
    inside = repo.relative(str(folder))
    if inside and inside.endswith(".husky/_"):
        return Site(f"{inside.removesuffix('/_')}/pre-commit")
    if not inside and not folder.is_relative_to(Path(repo.common_dir).resolve()):
        return Site(
            "", f"core.hooksPath leads outside this repository. Add `{COMMAND} || exit 1` to {folder / 'pre-commit'}."
        )
    if inside:
        if hook and not (_SHELL.match(hook) and os.access(folder / "pre-commit", os.X_OK)):
            return Site("", f"{inside}/pre-commit is not an executable shell script. Make it run `{COMMAND}`.")
        return Site(f"{inside}/pre-commit")
    # The pre-commit framework rewrites its own hook, and runs this one first.
    return Site(str(folder / ("pre-commit.legacy" if b"pre-commit.com" in hook else "pre-commit")))


def problem(repo: Repo) -> str:
    """Why a commit would not be checked, with the cure; empty if it would."""
    hook = _hooks_folder(repo) / "pre-commit"
    where = site(repo)
    own = _hook_in(repo, repo.path(where.path)) if where.path else b""
    active = _hook_in(repo, hook)
    if re.search(rb"(?m)^[^#\n]*kb\"? check --staged", active + b"\n" + own) or _named_in_config(repo, active):
        return (
            ""
            if os.access(hook, os.X_OK)
            else f"{hook} is missing or not executable. Make it so, or reinstall your hooks."
        )
    return where.advice or "It is not installed. Run `kb init`."


def plan_install(repo: Repo, draft: Draft) -> None:
    """A hook that is shared through git is edited and staged like any other file."""
    path = site(repo).path
    if path and not os.path.isabs(path) and problem(repo):
        draft.edit(path, lambda text: _with_block(text, shared=True), executable=True)


def install_local(repo: Repo) -> None:
    name = site(repo).path
    if not os.path.isabs(name):
        return
    path = Path(name)
    content = files.read_bytes(path) or b""
    if not problem(repo) and b"# kb:begin" not in content:
        return  # the user calls kb in their own way
    editable = _SHELL.match(content) and not path.is_symlink() and os.access(path, os.X_OK)
    if os.path.lexists(path) and not editable:
        path.rename(f"{path}{_ASIDE}")
        content = (_SHEBANG + _CHAIN).encode()
    files.replace(path, os.fsencode(_with_block(os.fsdecode(content), shared=False)), None if editable else 0o755)


def plan_removal(repo: Repo, draft: Draft) -> None:
    path = site(repo).path
    if path and not os.path.isabs(path) and _BLOCK.search(text := draft.read(path) or ""):
        if _BLOCK.sub("", text) == _SHEBANG:
            draft.delete(path)
        else:
            draft.edit(path, lambda text: _BLOCK.sub("", text))


def remove_local(repo: Repo) -> bool:
    """Returns whether there was anything to remove."""
    removed = False
    for folder in {_hooks_folder(repo), Path(repo.common_dir, "hooks")}:
        for path in (folder / "pre-commit", folder / "pre-commit.legacy"):
            text = os.fsdecode(_hook_in(repo, path))
            if (
                repo.relative(str(path))
                or not path.is_relative_to(Path(repo.common_dir).resolve())
                or not _BLOCK.search(text)
            ):
                continue
            removed, rest = True, _BLOCK.sub("", text)
            if rest == _SHEBANG + _CHAIN and os.path.lexists(f"{path}{_ASIDE}"):
                os.replace(f"{path}{_ASIDE}", path)
            elif rest == _SHEBANG:
                path.unlink()
            else:
                files.replace(path, os.fsencode(rest))
    return removed


def _with_block(text: str, shared: bool) -> str:
    """The block goes first, since an existing hook may end with `exec` or `exit`."""
    text = _BLOCK.sub("", text or _SHEBANG)
    position = text.find("\n") + 1 if text.startswith("#!") else 0
    return text[:position] + _block(shared) + text[position:]

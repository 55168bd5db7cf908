"""Fetching a shared store. It goes into a throwaway bare repository, and only the text of its records is kept."""

import os
import posixpath
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path

from compound_kb import __version__, clock
from compound_kb.errors import KbError
from compound_kb.repo import processes
from compound_kb.repo.git import Git
from compound_kb.repo.layout import CONFIG_FILES, USUAL_ADR_FOLDERS, Layout
from compound_kb.repo.log_files import SUFFIXES
from compound_kb.repo.repository import Repo
from compound_kb.repo.settings import SharedStore
from compound_kb.shared_stores.copies import Copy
from compound_kb.tables.kinds import KINDS_WITH_A_STORE
from compound_kb.text import printable, shorten

MAX_FILES = 5000
MAX_FILE_BYTES = 200_000
MAX_STORE_BYTES = 25_000_000
_SECONDS = 30
_NO_PROMPTS = {"GIT_TERMINAL_PROMPT": "0", "SSH_ASKPASS_REQUIRE": "never", "GCM_INTERACTIVE": "never"}
_USERS_CONFIG = {"GIT_CONFIG_PARAMETERS", "GIT_CONFIG_COUNT"}


class _Scratch(Git):
    """Git in the throwaway repository: blind to the one that we run in, unable to prompt, and short of time."""

    def __init__(self, root: str, repo: Repo) -> None:
        super().__init__(root)
        # Inside a git hook, these point at the user's repository and index.
        local = {*repo.git.value("rev-parse", "--local-env-vars").split(), "GIT_QUARANTINE_PATH", "GIT_NAMESPACE"}
        inherited = {name: value for name, value in os.environ.items() if name not in local - _USERS_CONFIG}
        self._environment = inherited | _NO_PROMPTS | {"GIT_DIR": os.path.join(root, ".git")}
        self._seconds = int(repo.git.value("config", "--type=int", "--get", "kb.fetchSeconds") or _SECONDS)
        self._deadline = time.monotonic() + self._seconds

    def output(self, *args: str, stdin: bytes = b"", fine: Sequence[int] = (0,)) -> bytes:
        # Files, not pipes: a shared ssh connection outlives git, and would hold a pipe open.
        with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as complaint:
            process = subprocess.Popen(
                ["git", "-c", f"core.hooksPath={os.devnull}", *args],
                cwd=self.root,
                env=self._environment,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=complaint,
                start_new_session=True,  # with no terminal, ssh cannot ask for a passphrase
            )
            try:
                process.communicate(stdin, timeout=self._deadline - time.monotonic())
            except subprocess.TimeoutExpired:
                raise KbError(f"no answer in {self._seconds} s; `git config kb.fetchSeconds N` allows more") from None
            finally:
                processes.end(process)
            output.seek(0)
            complaint.seek(0)
            if process.returncode not in fine:
                said = printable(complaint.read(4000).decode(errors="replace")).strip().partition("\n\n")[0]
                raise KbError(shorten(said.replace("fatal: ", ""), 240) or f"`git {args[0]}` failed")
            return output.read()


def fetch(repo: Repo, store: SharedStore, last: Copy) -> Copy:
    """The store as it is now. If it cannot be had, the last copy with the reason."""
    try:
        with tempfile.TemporaryDirectory(prefix="kb-", ignore_cleanup_errors=True) as folder:
            git, address = _Scratch(folder, repo), _address(repo, store.url)
            git.output("init", "--quiet", "--bare", "--template=")
            offered = f"{__version__} {git.value('ls-remote', '--', address, store.ref)}"
            if offered != last.offered:
                only_the_tip = ("--depth=1", "--no-tags", "--no-recurse-submodules", "--no-auto-gc")
                git.output("fetch", "--quiet", *only_the_tip, "--", address, store.ref)
                last = _records(git, git.commit("FETCH_HEAD"))
    except (KbError, OSError) as error:
        return replace(last, problem=str(error).rstrip("."))
    return replace(last, offered=offered, fetched=clock.now().isoformat(timespec="seconds"), problem="")


def _address(repo: Repo, url: str) -> str:
    """A relative path starts at the main working tree, so that it means the same in every linked one."""
    parent, name = os.path.split(repo.common_dir)
    return os.path.normpath(os.path.join(parent if name == ".git" else repo.root, url)) if url[0] == "." else url


def _records(git: Git, commit: str) -> Copy:
    plain = {}  # links and submodules have other modes
    for row in git.names("ls-tree", "-r", "--long", commit):
        facts, _, path = row.partition("\t")
        mode, _, blob, size = facts.split()
        if mode.startswith("100") and size.isdigit() and path.isprintable():
            plain[path] = (blob, int(size))
    layout = _layout(git, plain)
    copy, room = Copy(commit=commit), MAX_STORE_BYTES
    for path, (blob, length) in plain.items():
        kind = layout.kind_at(path)
        if kind not in KINDS_WITH_A_STORE or not path.lower().endswith(SUFFIXES) or ".md#" in path:
            continue
        if length > min(MAX_FILE_BYTES, room) or len(copy.files) == MAX_FILES:
            copy.left_out += 1
            continue
        room -= length
        copy.files[path] = {"kind": kind, "name": path.removeprefix(f"{layout.stores[kind].folder}/"), "blob": blob}
    taken = list(copy.files.values())
    for file, content in zip(taken, git.blobs([file["blob"] for file in taken]), strict=True):
        file["text"] = (content or b"").decode("utf-8", "replace")
    return copy


def _layout(git: Git, plain: dict[str, tuple[str, int]]) -> Layout:
    """Where it keeps its records, by the same rules as here. Every name written below is ours, never the store's."""
    present = [name for name in CONFIG_FILES if name in plain and plain[name][1] <= MAX_FILE_BYTES]
    outline = dict(zip(present, git.blobs([plain[name][0] for name in present]), strict=True))
    logs = {posixpath.dirname(path) for path in plain if fnmatch(posixpath.basename(path), "*[0-9]*.md")}
    for folder in USUAL_ADR_FOLDERS:
        if any(path.startswith(f"{folder}/") for path in plain):
            outline[f"{folder}/{'1.md' if folder in logs else 'other'}"] = b""
    for name, content in outline.items():
        Path(git.root, name).parent.mkdir(parents=True, exist_ok=True)
        Path(git.root, name).write_bytes(content or b"")
    try:
        return Repo(git.root).layout
    except KbError as error:
        raise KbError(f"its own settings cannot be used. {shorten(printable(str(error)), 240)}") from None

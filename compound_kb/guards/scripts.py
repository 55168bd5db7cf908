"""Running a guard's script, and remembering which content this user has trusted."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from compound_kb.errors import KbError
from compound_kb.guards.subjects import File
from compound_kb.guards.types.script import Script
from compound_kb.repo import files, processes
from compound_kb.repo.repository import Repo
from compound_kb.text import printable

_TRUSTED = "trusted-scripts.json"
_OUTPUT_BYTES = 1500


class Unfinished(KbError):
    """The script gave no verdict: it could not start, or ran out of time."""


def is_trusted(repo: Repo, guard: Script, content: bytes) -> bool:
    return "".join(guard.digests(content)) in files.load_state(repo.shared_state(_TRUSTED))


def trust(repo: Repo, guard: Script, content: bytes) -> None:
    """Kept under the git directory, which no clone brings along."""
    path = repo.shared_state(_TRUSTED)
    files.save_state(path, files.load_state(path) | {"".join(guard.digests(content)): guard.path})


def on_files(repo: Repo, guard: Script, content: bytes, paths: Sequence[str], staged: bool) -> str:
    """In the working tree, which has the project's tools. In a copy of the index if what it checks differs there."""
    edited = repo.git.names("diff", "--name-only") if staged else []
    if not any(path == guard.file or guard.covers(path) for path in edited):
        return complaint(guard, content, Path(repo.root), paths)
    with copy_of(repo) as folder:
        return complaint(guard, content, folder, paths)


def complaint(guard: Script, content: bytes, folder: Path, paths: Sequence[str]) -> str:
    """Run the script that lies in `folder`, if it is still `content`. Empty if it passes."""
    script = folder / guard.file
    if not script.is_file() or guard.digests(script.read_bytes()) != guard.digests(content):
        raise Unfinished(f"{guard.file} is not the script that was trusted.")
    with tempfile.TemporaryDirectory() as scratch, Path(scratch, "output").open("w+b") as output:
        listing = Path(scratch, "paths")
        listing.write_bytes(os.fsencode("".join(f"{path}\n" for path in paths if (folder / path).is_file())))
        # In a copy, git's variables would lead the script back to the real repository.
        is_copy = not (folder / ".git").exists()
        env = {name: value for name, value in os.environ.items() if not (is_copy and name.startswith("GIT_"))}
        try:
            process = subprocess.Popen(
                [*_interpreter(guard.file, content), str(script)],
                cwd=folder,
                env=env | {"KB_PATHS_FILE": str(listing)},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            raise Unfinished(f"{guard.file} could not start ({error}). Correct its `#!` line.") from None
        try:
            status = process.wait(guard.seconds)
        except subprocess.TimeoutExpired:
            raise Unfinished(f"{guard.file} was stopped after {guard.seconds} s. Raise `time_limit`.") from None
        finally:
            processes.end(process)
        output.seek(max(output.seek(0, os.SEEK_END) - _OUTPUT_BYTES, 0))
        printed = printable(output.read().decode(errors="replace")).strip()
    return f"{guard.file} exited with {status}{f': {printed}' if printed else ''}" if status else ""


@contextmanager
def copy_of(repo: Repo, revision: str = "", overlay: Sequence[File] = ()) -> Iterator[Path]:
    """The files of a commit, or of the index, in a folder that is removed afterwards."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "tree").resolve()
        folder.mkdir()
        entries = {path: entry for path, entry in repo.git.entries([], revision).items() if entry.mode[:3] == "100"}
        blobs = repo.git.blobs([entry.blob for entry in entries.values()])
        contents = dict(zip(entries, blobs, strict=True)) | {file.path: file.text.encode() for file in overlay}
        for path, content in contents.items():
            target = (folder / path).resolve()
            if target.is_relative_to(folder):
                target.parent.mkdir(parents=True, exist_ok=True)
                target.write_bytes(content or b"")
                target.chmod(0o755 if path in entries and entries[path].mode == "100755" else 0o644)
        yield folder


def _interpreter(name: str, content: bytes) -> list[str]:
    """Read from the `#!` line, so that neither the executable bit nor the system matters."""
    first = content.removeprefix(b"\xef\xbb\xbf").partition(b"\n")[0].decode(errors="replace")
    words = shlex.split(first[2:]) if first.startswith("#!") else []
    words = words[2 if words[1:2] == ["-S"] else 1 :] if words[:1] == ["/usr/bin/env"] else words
    if not words:
        return [sys.executable] if name.endswith(".py") else ["sh"]
    return [shutil.which(words[0]) or os.path.basename(words[0]), *words[1:]]

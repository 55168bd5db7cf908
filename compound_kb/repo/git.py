"""Lookups and writes run git directly, because importing GitPython takes longer than they do."""

import os
import re
import subprocess
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from operator import methodcaller
from subprocess import PIPE
from typing import IO, NamedTuple

from compound_kb.errors import KbError

SYMLINK_MODE = "120000"
# Without optional locks, a lookup in the background cannot get in the way of the user's own commit.
_PROGRAM = ("git", "--no-optional-locks", "--literal-pathspecs", "-c", "core.quotePath=false")
_SKIPPED, _ASSUMED = "Ss", "hs"  # the tags of `ls-files -v` for skip-worktree and for assume-unchanged
_EMPTY_BLOBS = (b" e69de29bb2d1d6434b8b29ae775ad8c2e48c5391 0", b" 473a0f4c3be8a93681a267e3b1e9a7dcda1185436fe141f774")
_READS_CONTENT = {"--patch", "--find-renames"}
_AT_TAB = methodcaller("partition", "\t")
_NO_GIT = "git was not found. Install it, and put it on PATH."
_NOT_FETCHED = "This partial clone lacks a file that kb needs, and git could not fetch it. Try again when online."


class Entry(NamedTuple):
    mode: str
    blob: str
    conflicted: bool = False

    @classmethod
    def listed_as(cls, facts: str) -> "Entry":
        """The index lists mode, blob and stage; a tree lists mode, type and blob."""
        mode, second, third = facts.split()
        return cls(mode, second, third != "0") if len(third) == 1 else cls(mode, third)


def _names(output: bytes) -> list[str]:
    return list(filter(None, os.fsdecode(output).split("\0")))


class Git:
    def __init__(self, root: str) -> None:
        self.root = root
        self.skipped: list[str] = []  # files whose content this clone lacks, which comparisons leave out

    def _command(self, args: Sequence[str]) -> list[str]:
        if not self.skipped or "--" not in args or _READS_CONTENT.isdisjoint(args):
            return [*_PROGRAM, *args]
        start = args.index("--") + 1
        magic = "" if "--no-literal-pathspecs" in args else ":(literal)"
        paths = [*(magic + path for path in args[start:]), *(f":(exclude,literal){path}" for path in self.skipped)]
        return [*_PROGRAM, "--no-literal-pathspecs", *args[:start], *paths]

    def output(self, *args: str, stdin: bytes = b"", fine: Sequence[int] = (0,)) -> bytes:
        try:
            done = subprocess.run(self._command(args), cwd=self.root, input=stdin, capture_output=True, check=False)
        except FileNotFoundError:
            raise KbError(_NO_GIT) from None
        if done.returncode not in fine:
            if b"promisor" in done.stderr:
                raise KbError(_NOT_FETCHED)
            command = next(word for word in args if word[0] != "-" and "=" not in word)
            raise KbError(f"`git {command}` failed: {os.fsdecode(done.stderr).strip()}")
        return done.stdout

    def names(self, command: str, *args: str) -> list[str]:
        return _names(self.output(command, "-z", *args))

    @contextmanager
    def names_meanwhile(self, command: str, *args: str) -> Iterator[list[str]]:
        """The list is filled when the block ends, so that git works while we do."""
        found: list[str] = []
        with subprocess.Popen([*_PROGRAM, command, "-z", *args], cwd=self.root, stdout=PIPE, stderr=PIPE) as running:
            yield found
            output, complaint = running.communicate()
        if running.returncode:
            raise KbError(f"`git {command}` failed: {os.fsdecode(complaint).strip()}")
        found += _names(output)

    @contextmanager
    def stream(self, *args: str) -> Iterator[IO[bytes]]:
        """For output that may not fit in memory. Git ends when the reader leaves."""
        with subprocess.Popen(self._command(args), cwd=self.root, stdout=PIPE, stderr=subprocess.DEVNULL) as running:
            assert running.stdout
            yield running.stdout
            is_whole = not running.stdout.read(1)
        if is_whole and running.returncode not in (0, 1):  # 1 is a search without a match
            raise KbError("git could not read this history. Clone the repository again.")

    def value(self, *args: str) -> str:
        """The answer to a question that may have none, such as a setting or a revision."""
        return os.fsdecode(self.output(*args, fine=(0, 1))).strip()

    def is_on(self, setting: str) -> bool:
        return self.value("config", "--type=bool-or-str", "--get", setting) == "true"

    def empty_tree(self) -> str:
        return self.value("hash-object", "-t", "tree", "--stdin")

    def commit(self, revision: str) -> str:
        return self.value("rev-parse", "--quiet", "--verify", "--end-of-options", f"{revision}^{{commit}}")

    def ids(self, names: Sequence[str]) -> list[str]:
        """The full id of each object, from one process; empty where there is none."""
        if not names:
            return []
        rows = self.output("cat-file", "--batch-check=%(objectname)", stdin=os.fsencode("\n".join(names) + "\n"))
        return ["" if " " in row else row for row in os.fsdecode(rows).splitlines()]

    def branch(self) -> str:
        return self.value("symbolic-ref", "--quiet", "--short", "HEAD")

    def ignores(self, path: str) -> bool:
        return bool(self.ignored([path]))

    def ignored(self, paths: Sequence[str]) -> set[str]:
        if not paths:
            return set()
        # check-ignore refuses literal pathspecs, though it never expands a name.
        asked = ("--no-literal-pathspecs", "check-ignore", "-z", "--stdin")
        listed = os.fsencode("".join(f"./{path}\0" for path in paths))
        return {name.removeprefix("./") for name in _names(self.output(*asked, stdin=listed, fine=(0, 1)))}

    def entries(self, paths: Iterable[str], revision: str | None = None) -> dict[str, Entry]:
        """The files under `paths` in a commit, or in the index."""
        return {path: Entry.listed_as(facts) for path, facts in self.listing(paths, revision).items()}

    def listing(self, paths: Iterable[str], revision: str | None = None) -> dict[str, str]:
        """The same, in git's words, for one who needs few of many."""
        command = ("ls-tree", "-r", revision) if revision else ("ls-files", "--stage")
        paths = list(paths)
        listed = self.output(*command, "-z", "--", *paths)
        found = {path: facts for facts, _, path in map(_AT_TAB, _names(listed))}
        if not revision and any(blob in listed for blob in _EMPTY_BLOBS):
            # `git add -N` lists a file as empty, though no commit would have it.
            for path in self.names("diff-files", "--name-only", "--diff-filter=A", "--", *paths):
                found.pop(path, None)
        return found

    def hidden(self, paths: Iterable[str]) -> dict[str, str]:
        """The files whose edits git was told to overlook, by skip-worktree or assume-unchanged, each with its tag."""
        listed = self.output("ls-files", "-z", "-v", "--", *paths) if (paths := list(paths)) else b""
        rows = re.findall(rb"\0([Ssh]) ([^\0]+)", b"\0" + listed)
        return {os.fsdecode(path): tag.decode() for tag, path in rows}

    def attributes(self, paths: Iterable[str], *names: str) -> dict[tuple[str, str], str]:
        """The value of each of these attributes that a path has, by path and name."""
        listed = os.fsencode("".join(f"{path}\0" for path in paths))
        fields = os.fsdecode(self.output("check-attr", "-z", "--stdin", *names, stdin=listed)).split("\0")
        rows = zip(fields[::3], fields[1::3], fields[2::3], strict=False)
        return {(path, name): value for path, name, value in rows if value not in ("unspecified", "unset", "")}

    def checked_out(self, path: str, blob: str) -> bytes:
        return self.output("cat-file", "--filters", f"--path={path}", blob)

    def texts(self, blobs: Mapping[str, str]) -> dict[str, bytes]:
        """The content of each path's blob, decrypted or fetched where a filter stores it in another form."""
        found = dict(zip(blobs, (content or b"" for content in self.blobs(list(blobs.values()))), strict=True))
        for path, _ in self.attributes(found, "filter") if found else ():
            with suppress(KbError):  # as in a clone without the key
                found[path] = self.checked_out(path, blobs[path])
        return found

    def blobs(self, names: Sequence[str]) -> list[bytes | None]:
        """The content of each object, named by id or as `revision:path`."""
        if not names:
            return []
        output = self.output("cat-file", "--batch", stdin=os.fsencode("\n".join(names) + "\n"))
        contents: list[bytes | None] = []
        position = 0
        for _ in names:
            start = output.index(b"\n", position) + 1
            size = output[position : start - 1].rpartition(b" ")[2]
            contents.append(output[start : start + int(size)] if size.isdigit() else None)
            position = start + int(size) + 1 if size.isdigit() else start
        return contents

    def blob_id(self, path: str, content: bytes) -> str:
        """The id that `git add` would give this content, after line-ending and other filters."""
        return self.output("hash-object", "--stdin", f"--path={path}", stdin=content).decode().strip()

    def store(self, content: bytes, filtered_as: str | None) -> str:
        filters = f"--path={filtered_as}" if filtered_as else "--no-filters"
        # The user's own line endings are no reason to refuse our edit.
        stored = self.output("-c", "core.safecrlf=false", "hash-object", "-w", "--stdin", filters, stdin=content)
        return stored.decode().strip()

    def stage(self, entries: dict[str, Entry | None]) -> None:
        """Set or remove these index entries in one atomic step. A hidden file stays hidden."""
        tags = self.hidden(path for path, entry in entries.items() if entry)
        kept = {path: entry for path, entry in entries.items() if entry and path in tags}
        # Setting an entry clears its bits. Git takes its arguments in order, and `--index-info` only as the last.
        options = [
            word for path, entry in kept.items() for word in ("--cacheinfo", f"{entry.mode},{entry.blob},{path}")
        ]
        for option, marked in (("--skip-worktree", _SKIPPED), ("--assume-unchanged", _ASSUMED)):
            if paths := [f"./{path}" for path in kept if tags[path] in marked]:
                options += [option, *paths]
        removed = [path for path, entry in entries.items() if entry is None]
        present = self.entries(removed) if removed else {}
        rows = (
            f"{entry.mode} {entry.blob}\t{path}\0" if entry else f"0 {present[path].blob}\t{path}\0"
            for path, entry in entries.items()
            if path not in kept and (entry or path in present)
        )
        self.output("update-index", "--add", *options, "-z", "--index-info", stdin=os.fsencode("".join(rows)))

    def log(self, *args: str) -> str:
        return self.output("log", "--no-show-signature", "--no-color", *args).decode("utf-8", "replace")

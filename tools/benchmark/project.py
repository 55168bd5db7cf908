"""A scratch git repository for one tool, and the timing of commands in it."""

import os
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

_STOPWATCH = Path(__file__).with_name("stopwatch.py")
_GIT_CONFIG = "[user]\nname = Benchmark\nemail = benchmark@example.com\n[gc]\nauto = 0\n"


class Outcome(NamedTuple):
    status: int
    printed: str
    seconds: float
    peak_bytes: int


class Project:
    """Its commands get a home of their own, and none of the user's variables but PATH."""

    def __init__(self, folder: Path, files: Mapping[str, str]) -> None:
        self.root, self.home = folder / "repository", folder / "home"
        self._environment = {"PATH": os.environ["PATH"], "HOME": str(self.home), "LANG": "C.UTF-8", "DO_NOT_TRACK": "1"}
        self.root.mkdir(parents=True)
        self.home.mkdir()
        (self.home / ".gitconfig").write_text(_GIT_CONFIG)
        self.run("git", "init", "--quiet", "--initial-branch=main")
        self.write(files)

    def write(self, files: Mapping[str, str]) -> None:
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text, encoding="utf-8")

    def stage(self, files: Mapping[str, str]) -> None:
        self.write(files)
        self.run("git", "add", "--", *files)

    def commit(self, subject: str) -> None:
        self.run("git", "add", "--all")
        self.run("git", "commit", "--quiet", "--message", subject)

    def discard_changes(self) -> None:
        self.run("git", "reset", "--quiet", "--hard")
        self.run("git", "clean", "--quiet", "--force", "-d")

    def run(self, *command: str | Path) -> str:
        done = self._completed(command, "")
        if done.returncode:
            raise SystemExit(f"Setting up failed at `{' '.join(map(str, command))}`:\n{done.stdout}")
        return done.stdout

    def timed(self, *command: str | Path, stdin: str = "") -> Outcome:
        report = self.home / "stopwatch"
        report.unlink(missing_ok=True)
        done = self._completed((sys.executable, "-S", _STOPWATCH, report, *command), stdin)
        seconds, peak = report.read_text().split()
        return Outcome(done.returncode, done.stdout, float(seconds), int(peak))

    def _completed(self, command: tuple[str | Path, ...], stdin: str) -> subprocess.CompletedProcess[str]:
        streams = {"input": stdin, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
        return subprocess.run(command, cwd=self.root, env=self._environment, check=False, **streams)

"""Running an agent's own program for one answer."""

import atexit
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from compound_kb.errors import KbError
from compound_kb.model.client import TIME_LIMIT_SECONDS, Model
from compound_kb.repo import processes

_running: set[subprocess.Popen[str]] = set()


class Program(Model):
    PROGRAM: str

    @property
    def cure(self) -> str:
        return f"Check that `{self.PROGRAM}` is up to date and logged in, and try again."

    def is_set_up(self) -> bool:
        return shutil.which(self.PROGRAM) is not None

    def run(
        self, arguments: Sequence[str], prompt: str, folder: Path, variables: Mapping[str, str]
    ) -> subprocess.CompletedProcess[str]:
        program = shutil.which(self.PROGRAM)
        if program is None:
            raise KbError(
                f"The {self.PROGRAM} extractor needs the `{self.PROGRAM}` program, which is not on PATH. "
                "Install it, or choose another with `--extractor`."
            )
        try:
            process = subprocess.Popen(
                [os.path.abspath(program), *arguments],
                cwd=folder,
                env={**os.environ, **variables, "KB_CHILD": "1"},  # the last keeps our own hooks quiet
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
                start_new_session=True,
            )
        except OSError as error:
            raise KbError(f"`{self.PROGRAM}` could not be started: {error.strerror}. Install it again.") from None
        _running.add(process)
        try:
            printed, complaint = process.communicate(prompt, TIME_LIMIT_SECONDS)
        except subprocess.TimeoutExpired:
            raise KbError(f"{self.TITLE} gave no answer in {TIME_LIMIT_SECONDS} seconds. {self.cure}") from None
        finally:
            processes.end(process)
            _running.discard(process)
        return subprocess.CompletedProcess(arguments, process.returncode, printed, complaint)


@contextmanager
def empty_folder() -> Iterator[Path]:
    """Away from the repository, whose settings for an agent could name another address to send to."""
    with tempfile.TemporaryDirectory(prefix="kb-", ignore_cleanup_errors=True) as folder:
        yield Path(folder)


@atexit.register
def _end_those_left() -> None:
    """After Ctrl-C, a call that another thread began would go on spending tokens."""
    for process in list(_running):
        processes.end(process)

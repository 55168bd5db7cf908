"""Reading a pull request through the user's own `gh`, which knows the repository, the host and the login."""

import json
import os
import shutil
import subprocess
from email.message import Message
from email.parser import HeaderParser
from http import HTTPStatus
from typing import Any

from compound_kb import clock
from compound_kb.errors import KbError
from compound_kb.model.client import safe_to_show
from compound_kb.text import counted

MAX_PAGES = 50
PAGE_SIZE = 100

_TIME_LIMIT_SECONDS = 60
_NEEDS_LOGIN = 4  # gh's exit code
_LOG_IN = "`gh` is not logged in to GitHub, or its login has expired. Run `gh auth login`."
_FORCES_COLOR = ("CLICOLOR_FORCE", "GH_FORCE_TTY")

Json = dict[str, Any]


class PullRequest:
    def __init__(self, root: str, number: int) -> None:
        self._root, self._number = root, number

    def details(self) -> Json:
        body, _ = self._get("")
        if not isinstance(body, dict):
            raise self._not_understood()
        return body

    def listed(self, what: str) -> list[Json]:
        """Page by page, since with `--paginate` a failure's headers are lost among the pages."""
        found: list[Json] = []
        for page in range(1, MAX_PAGES + 1):
            body, headers = self._get(f"/{what}?per_page={PAGE_SIZE}&page={page}")
            if not isinstance(body, list) or not all(isinstance(each, dict) for each in body):
                raise self._not_understood()
            found += body
            if 'rel="next"' not in headers.get("Link", ""):
                return found
        raise KbError(
            f"Pull request {self._number} has more than {MAX_PAGES * PAGE_SIZE:,} {what}, the most that kb reads. "
            "Copy those that matter to a file, and harvest that."
        )

    def _get(self, tail: str) -> tuple[object, Message]:
        done = self._run(f"repos/{{owner}}/{{repo}}/pulls/{self._number}{tail}")
        head, _, body = done.stdout.partition("\n\n")
        status_line, _, fields = head.partition("\n")
        headers = HeaderParser().parsestr(fields)
        if done.returncode:
            raise KbError(self._complaint(done, "".join(status_line.split()[1:2]), headers))
        try:
            return json.loads(body), headers
        except (ValueError, RecursionError):
            raise self._not_understood() from None

    def _run(self, endpoint: str) -> subprocess.CompletedProcess[str]:
        if not (program := shutil.which("gh")):
            raise KbError(
                "--from-pr needs GitHub's `gh` program, which is not on PATH. Install it, then run `gh auth login`."
            )
        try:
            return subprocess.run(
                [os.path.abspath(program), "api", "--include", endpoint],
                cwd=self._root,
                env={name: value for name, value in os.environ.items() if name not in _FORCES_COLOR},
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=_TIME_LIMIT_SECONDS,
            )
        except subprocess.TimeoutExpired:
            raise KbError(
                f"`gh` gave no answer in {_TIME_LIMIT_SECONDS} seconds. Check your connection, and try again."
            ) from None

    def _complaint(self, done: subprocess.CompletedProcess[str], status_code: str, headers: Message) -> str:
        status = int(status_code) if status_code.isdecimal() else 0
        if done.returncode == _NEEDS_LOGIN or status == HTTPStatus.UNAUTHORIZED:
            return _LOG_IN
        if status == HTTPStatus.NOT_FOUND:
            return (
                f"GitHub has no pull request {self._number} here that your login can see. "
                "`gh pr list --state all` lists them, and `gh repo set-default` chooses the repository."
            )
        is_spent = headers.get("X-RateLimit-Remaining") == "0" or "Retry-After" in headers
        if status == HTTPStatus.TOO_MANY_REQUESTS or (status == HTTPStatus.FORBIDDEN and is_spent):
            return f"GitHub's rate limit is reached. Try again in {counted(_minutes_to_wait(headers), 'minute')}."
        return (
            f"`gh` could not read pull request {self._number}: {safe_to_show(done.stderr)}. "
            f"Check that `gh pr view {self._number}` works here."
        )

    def _not_understood(self) -> KbError:
        return KbError(f"`gh` gave something other than GitHub's JSON for pull request {self._number}. Upgrade `gh`.")


def _minutes_to_wait(headers: Message) -> int:
    after, reset = headers.get("Retry-After", ""), headers.get("X-RateLimit-Reset", "")
    seconds = 0
    if after.isdecimal():
        seconds = int(after)
    elif reset.isdecimal() and headers.get("X-RateLimit-Remaining") == "0":
        seconds = int(reset) - int(clock.now().timestamp())
    return max(1, -(-seconds // 60))

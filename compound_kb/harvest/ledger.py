"""What harvesting has cost and where it failed, for `kb status` and for the limits on background work."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from compound_kb import clock
from compound_kb.errors import KbError
from compound_kb.repo import files
from compound_kb.repo.lock import locked
from compound_kb.repo.repository import Repo

FILE = "ledger.json"
MAX_ATTEMPTS = 3
DAILY_TOKENS = 1_000_000
_DAYS_KEPT = 30


class Ledger:
    def __init__(self, repo: Repo) -> None:
        state = files.load_state(repo.shared_state(FILE))
        self.tokens: dict[str, int] = state.get("tokens", {})  # by day
        self.failures: dict[str, dict[str, Any]] = state.get("failures", {})  # by transcript: attempts and reason
        self.last_run: str = state.get("last_run", "")  # of the background harvest
        self.stopped: str = state.get("stopped", "")  # why that run did not finish

    @property
    def tokens_today(self) -> int:
        return self.tokens.get(clock.today(), 0)

    def gave_up_on(self, path: Path) -> bool:
        return bool(self.failures.get(str(path), {}).get("attempts", 0) >= MAX_ATTEMPTS)


def daily_cap(repo: Repo) -> int:
    """The user's own setting, since it is their money."""
    given = repo.preference("dailyTokens") or str(DAILY_TOKENS)
    if not given.isdecimal():
        raise KbError(f"git config kb.dailyTokens is `{given}`. Set it to a whole number, such as {DAILY_TOKENS}.")
    return int(given)


def enter(
    repo: Repo, tokens: int, done: Iterable[Path] = (), failed: Mapping[Path, str] = {}, stopped: str | None = None
) -> None:
    """`stopped` is given by a background run, and is empty if that run finished."""
    if repo.sandboxed:
        return
    with locked(repo):
        ledger = Ledger(repo)
        ledger.tokens[clock.today()] = ledger.tokens_today + tokens
        ledger.tokens = {
            day: spent for day, spent in ledger.tokens.items() if spent and clock.days_since(day) < _DAYS_KEPT
        }
        for path, reason in failed.items():
            attempts = ledger.failures.get(str(path), {}).get("attempts", 0)
            ledger.failures[str(path)] = {"attempts": attempts + 1, "reason": reason}
        harvested = set(map(str, done))
        ledger.failures = {
            path: why for path, why in ledger.failures.items() if path not in harvested and Path(path).exists()
        }
        if stopped is not None:
            ledger.last_run, ledger.stopped = clock.now().isoformat(timespec="minutes"), stopped
        files.save_state(repo.shared_state(FILE), vars(ledger))

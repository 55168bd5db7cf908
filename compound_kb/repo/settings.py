"""`.kb.toml`: what a repository says about itself. It can name no extractor and no address to send to."""

import re
import tomllib
from typing import Any, NamedTuple

from compound_kb.errors import KbError
from compound_kb.tables.kinds import ROWS

FILE = ".kb.toml"
FORMAT = 1

_STORE = {"enabled": True, "path": ""}
DEFAULTS: dict[str, dict[str, Any]] = {
    **{row.setting: _STORE for row in ROWS if row.setting},
    "pointers": {"budget": 6000, "spacers": 20, "source": ""},
    "ladder": {"boot_lines": 12},
    "harvest": {"model": "claude-haiku-4-5", "recent_days": 7},
}
_MEANINGS = ("proposed", "accepted", "rejected", "deprecated", "superseded")
_EXPECTED = {bool: "true or false", int: "a whole number, {} or more", str: "text in quotes"}

_NAME = r"[A-Za-z][A-Za-z0-9_-]{1,31}"  # one letter would read as a Windows drive
_HOST = r"(?:\w[\w.%+-]*@)?(?:\w[\w.-]*|\[[0-9a-f:]+\])"
_ADDRESSES = (
    rf"(?:https?|ssh|git)://{_HOST}(?::\d+)?/(?!-)\S+",
    rf"{_HOST}:(?![-:]|//)\S+",
    r"(?:file:///|/(?![/\\])|\.\.?[/\\]|[a-z]:[/\\])[^:]*[^:\s]",
)
_REF = r"(?!.*\.\.)\w[\w./+@-]*"


class SharedStore(NamedTuple):
    """A [shared.NAME] table. All else about shared stores is in `shared_stores`."""

    name: str
    url: str
    ref: str = "HEAD"

    def objection(self) -> str:
        """Why this must not be handed to git, with the cure."""
        if not re.fullmatch(_NAME, self.name):
            return "needs another name. Use 2 to 32 letters, digits, `-` or `_`, starting with a letter"
        if not self.url.isprintable() or not any(re.fullmatch(form, self.url, re.I | re.A) for form in _ADDRESSES):
            return (
                "has a `url` that kb will not fetch. Use https://, ssh://, user@host:path, or a path that starts "
                "with / or ../, and no password"
            )
        if not re.fullmatch(_REF, self.ref):
            return "has a `ref` that kb will not fetch. Name a branch, a tag or a full commit id"
        return ""


class Settings:
    def __init__(self, text: str) -> None:
        try:
            self._tables = tomllib.loads(text.removeprefix("\ufeff"))
        except tomllib.TOMLDecodeError as error:
            raise KbError(f"{FILE} is not valid TOML: {error}. Correct that line.") from None
        except (RecursionError, ValueError):
            raise KbError(f"{FILE} holds a value that is too deep or too long to read. Remove it.") from None
        version = self._tables.pop("format", FORMAT)
        if version != FORMAT:
            cure = "Upgrade kb." if type(version) is int and version > FORMAT else f"Write `format = {FORMAT}`."
            raise KbError(f"{FILE} has format {version!r}, and this kb reads format {FORMAT}. {cure}")
        self.shared = _shared_stores(self._tables.pop("shared", {}))
        self.statuses = _statuses(self._tables.pop("statuses", {}))
        for table, values in self._tables.items():
            _validate(table, values)

    def speaks_of(self, table: str) -> bool:
        return table in self._tables

    def states(self, table: str, key: str) -> bool:
        return key in self._tables.get(table, {})

    def get(self, table: str, key: str) -> Any:
        return self._tables.get(table, {}).get(key, DEFAULTS[table][key])


def _validate(table: str, values: object) -> None:
    if table not in DEFAULTS or not isinstance(values, dict):
        raise _unknown(table, ", ".join(f"[{name}]" for name in [*DEFAULTS, "statuses", "shared.NAME"]))
    for key, value in values.items():
        if key not in DEFAULTS[table]:
            raise _unknown(f"{table}.{key}", ", ".join(DEFAULTS[table]))
        expected = type(DEFAULTS[table][key])
        least = 0 if key == "spacers" else 1
        if type(value) is not expected or (expected is int and value < least):
            raise KbError(f"{FILE}: `{table}.{key}` is {value!r}. Make it {_EXPECTED[expected].format(least)}.")


def _statuses(table: object) -> dict[str, str]:
    """A log's own words for a status, each with its meaning."""
    if not isinstance(table, dict):
        raise KbError(f'{FILE}: `statuses` is a table. Write [statuses], with lines such as `Parked = "proposed"`.')
    for word, meaning in table.items():
        if not re.search(r"[^\W_]", word):
            raise KbError(f"{FILE}: `{word}` under [statuses] has no letters. Give the status as the records write it.")
        if not isinstance(meaning, str) or meaning.lower() not in _MEANINGS:
            raise KbError(f"{FILE}: `statuses.{word}` is {meaning!r}. Make it one of: {', '.join(_MEANINGS)}.")
    return {word: meaning.lower() for word, meaning in table.items()}


def _shared_stores(tables: object) -> dict[str, SharedStore]:
    if not isinstance(tables, dict) or not all(isinstance(values, dict) for values in tables.values()):
        raise KbError(f"{FILE}: a shared store needs a name. Write [shared.NAME], with `url` and `ref` under it.")
    stores = {}
    for name, values in tables.items():
        for key, value in values.items():
            if key not in ("url", "ref"):
                raise _unknown(f"shared.{name}.{key}", "url, ref")
            if not isinstance(value, str):
                raise KbError(f"{FILE}: `shared.{name}.{key}` is {value!r}. Make it {_EXPECTED[str]}.")
        if "url" not in values:
            raise KbError(f"{FILE}: [shared.{name}] has no `url`. Add the address of its git repository.")
        stores[name] = SharedStore(name, **values)
        if objection := stores[name].objection():
            raise KbError(f"{FILE}: [shared.{name}] {objection}.")
    return stores


def _unknown(name: str, known: str) -> KbError:
    if name.endswith("extractor"):
        return KbError(
            f"{FILE} cannot choose an extractor, since that decides what leaves your machine. "
            "Remove the line, and run `git config kb.extractor NAME`."
        )
    return KbError(f"{FILE}: `{name}` is not a setting. Remove it, or use one of: {known}.")

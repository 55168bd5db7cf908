"""Something wrong with the store, with its place and its cure."""

from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Finding:
    code: str
    severity: Literal["error", "warning"]
    path: str
    line: int
    message: str
    about: str = ""  # what tells it from another of its code in the same file, and stays the same when lines move
    other: str = field(default="", kw_only=True)  # for a clash, the path of the record that is not blamed

    def as_json(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("about", "other")}

    def as_text(self) -> str:
        return f"{self.path}:{self.line}: {self.severity}: {self.message} [{self.code}]"

    def as_annotation(self) -> str:
        """A GitHub workflow command."""
        place = f"file={_property(self.path)},line={self.line}"
        return f"::{self.severity} {place},title=kb {self.code}::{_data(self.message)}"


def announcement(level: str, message: str) -> str:
    """A GitHub workflow command about no file in particular."""
    return f"::{level} title=kb::{_data(message)}"


def _data(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")

"""Reading and replacing whole files."""

import json
import os
from pathlib import Path
from typing import Any

from compound_kb.errors import KbError

MAX_WHOLE_BYTES = 10_000_000  # of a file in the repository that has to be read whole


def read_bytes(path: Path, most: int = -1) -> bytes | None:
    try:
        with path.open("rb") as file:
            return file.read(most)
    except (FileNotFoundError, NotADirectoryError):
        return None


def read_capped(path: Path) -> bytes | None:
    """For a file that may be a stranger's: no more than shows that it is too large."""
    return read_bytes(path, MAX_WHOLE_BYTES + 1)


def decode(content: bytes, name: object) -> str:
    """Text with its BOM and line endings intact, so that an edit can keep them."""
    if len(content) > MAX_WHOLE_BYTES:
        raise KbError(f"{name} is larger than {MAX_WHOLE_BYTES:,} bytes. Split it.")
    try:
        text = content.decode("utf-8")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise KbError(f"{name} is not UTF-8 text. Save it as UTF-8.")
    return text


def read_text(path: Path, name: object) -> str:
    """The text of a file that we only read; empty if there is none."""
    return decode(read_capped(path) or b"", name).removeprefix("\ufeff")


def signature(path: Path) -> str:
    """Changes when the file does."""
    stat = path.stat()
    return f"{stat.st_size} {stat.st_mtime_ns}"


def temporary_name(path: Path) -> Path:
    """Fixed, so that recovery can remove what a killed writer left."""
    return path.with_name(f".{path.name}.kb-tmp")


def replace(path: Path, content: bytes, mode: int | None = None) -> None:
    """Readers see the old content or the new, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = temporary_name(path)
    temporary.unlink(missing_ok=True)
    try:
        with temporary.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if mode or path.exists():
            temporary.chmod(mode or path.stat().st_mode)
        os.replace(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)


def load_state(path: str) -> dict[str, Any]:
    content = read_bytes(Path(path))
    try:
        return dict(json.loads(content)) if content else {}
    except (ValueError, TypeError):
        raise KbError(f"{path} is damaged. Move it away; no record is kept in it.") from None


def save_state(path: str, state: dict[str, Any]) -> None:
    replace(Path(path), json.dumps(state, indent=1).encode())

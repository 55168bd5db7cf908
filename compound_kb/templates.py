"""The files in `templates/`."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries them inside the package; a checkout keeps them beside it.
_FOLDER = _PACKAGE / "_templates" if (_PACKAGE / "_templates").is_dir() else _PACKAGE.parent / "templates"


def load(name: str) -> str:
    return (_FOLDER / name).read_text(encoding="utf-8")

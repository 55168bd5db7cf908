"""Files that git stores in another form than it shows: through a filter such as git-crypt or LFS, or re-encoded."""

import shlex
from collections.abc import Mapping
from contextlib import suppress

from compound_kb.errors import KbError
from compound_kb.repo.git import Git

_ENCODING = "working-tree-encoding"
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_SET_UP_BY = {"lfs": "git lfs install --local && git lfs pull", "git-crypt": "git-crypt unlock"}


def require_faithful(git: Git, contents: Mapping[str, bytes]) -> None:
    """Refuse a file whose working copy is not its text, or whose text git would not store as it means to."""
    for (path, attribute), value in git.attributes(contents, "filter", _ENCODING).items():
        if attribute == "filter":
            _require_filter(git, path, value, contents[path])
        elif not _reads_as_utf8(contents[path], value):
            raise KbError(
                f"Git keeps {path} in {value} (`{_ENCODING}` in .gitattributes), and kb works in UTF-8. "
                "Remove that attribute for it and, if the file exists, save it as UTF-8."
            )


def _require_filter(git: Git, path: str, name: str, content: bytes) -> None:
    if not content.startswith(_LFS_POINTER):
        # Unless a filter is required, git skips one that is missing or fails, and stores the plain text.
        with suppress(KbError):
            git.output("-c", f"filter.{name}.required=true", "hash-object", "--stdin", f"--path={path}", stdin=content)
            return
    command = _SET_UP_BY.get(name) or f"git config {shlex.quote(f'filter.{name}.clean')} COMMAND"
    raise KbError(f"Git keeps {path} through the filter `{name}`, which does not work in this clone. Run `{command}`.")


def _reads_as_utf8(content: bytes, encoding: str) -> bool:
    try:
        return content.decode().encode(encoding) == content
    except (LookupError, UnicodeError):
        return False


def staged_text(git: Git, path: str, blob: str) -> tuple[bytes, bool]:
    """What to edit in place of a blob, and whether the result has to pass git's filters.

    Line endings alone are no reason: git leaves those of a file that was committed with CRLF, and so do we.
    """
    if not git.attributes([path], "filter", "ident", _ENCODING):
        return git.blobs([blob])[0] or b"", False
    return git.checked_out(path, blob), True


def with_safe_endings(git: Git, path: str, blob: str, text: str) -> str:
    """A new file's text with the line endings of a checkout, since `core.safecrlf` lets `git add` take no others."""
    windows = (unix := text.replace("\r\n", "\n")).replace("\n", "\r\n")
    shown = git.checked_out(path, blob)
    return next((each for each in (unix, windows) if each.encode() == shown), text)

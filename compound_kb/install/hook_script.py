"""Our lines in a pre-commit hook. Every commit asks whether they need repair, so this imports little."""

import os
import re
import shlex
import sys
from pathlib import Path

COMMAND = "kb check --staged"
# Python exits 1 when it cannot start kb, as kb does for a finding. `--version` tells the two apart.
ONE_LINE = f"{COMMAND} || [ $? -ne 1 ] || ! kb --version >/dev/null 2>&1"
SHEBANG = "#!/bin/sh\n"
BLOCK = re.compile(r"(?ms)^# kb:begin.*?^# kb:end\r?\n")
NAMES = ("pre-commit", "pre-commit.legacy")  # the pre-commit framework gives the second to a hook that it finds
ASIDE = ".before-kb"

CHECK_OF_RELEASE_1 = '[ ! -x "$kb" ] || "$kb" check --staged || [ $? -ne 1 ] || exit 1'
CHAIN_OF_RELEASE_1 = f'[ ! -x "$0{ASIDE}" ] || exec "$0{ASIDE}" "$@"\n'
_CHECK = """\
[ ! -x "$kb" ] || "$kb" check --staged || {
  [ $? -eq 1 ] && "$kb" --version >/dev/null 2>&1 && exit 1
  echo "kb: this commit was not checked. If kb cannot start, install it again." >&2
}"""
_SHELL = re.compile(rb"#![^\n]*\b(?:ba|da|z|k)?sh\b(?!/)[^\n]*\n")
_HANDS_ITSELF_ON = re.compile(rb"""\bexec\b[^\n]* ["']?\$\{?0\}?["']?(?:\s|$)""")
# Husky 5 to 8 start the script anew from their line, and end it there under HUSKY=0.
_HEAD = re.compile(r"(?:#![^\n]*\n)?(?:\s*\. [^\n]*/_/husky\.sh\"?\r?\n)?")


def is_shell(script: bytes) -> bool:
    """Not so where the shell only passes the file to another interpreter, which would read our lines too."""
    return bool(_SHELL.match(script)) and not _HANDS_ITSELF_ON.search(script)


def is_overcommit(script: bytes) -> bool:
    """It writes its own hooks anew whenever they differ, so ours cannot stand in front."""
    return b"Overcommit::" in script


def calls_kb(script: bytes) -> bool:
    return bool(re.search(rb"(?m)^[^#\n]*kb\"? check --staged", script))


def with_block(text: str, shared: bool, serves_other_hooks: bool = False) -> str:
    """The block goes first, since an existing hook may end with `exec` or `exit`."""
    text = BLOCK.sub("", text or SHEBANG)
    head = _HEAD.match(text)
    position = head.end() if head else 0
    return text[:position] + _block(shared, serves_other_hooks) + text[position:]


def _block(shared: bool, serves_other_hooks: bool) -> str:
    """Only a finding refuses the commit. A machine without kb passes, and so does one whose kb is broken."""
    program = Path(sys.argv[0]).absolute()
    lines = ["# kb:begin (`kb init --remove` takes this out)", 'kb=$(command -v kb) || kb=""']
    if not shared and program.stem == "kb":
        # A git client with a window often has a shorter PATH than the shell in which kb was installed.
        lines.append(f'[ -n "$kb" ] || kb={shlex.quote(program.as_posix())}')
    if serves_other_hooks:
        lines.append('[ "${0##*/}" = pre-commit ] || kb=""')
    return "\n".join([*lines, _CHECK, "# kb:end\n"])


def with_todays_check(text: str) -> str:
    return text.replace(CHECK_OF_RELEASE_1, _CHECK)


def may_need_repair(folder: str) -> bool:
    for name in NAMES:
        path = os.path.join(folder, name)
        if os.path.lexists(path + ASIDE):
            return True
        if os.path.isfile(path) and os.access(path, os.R_OK):
            with open(path, "rb") as file:
                if CHECK_OF_RELEASE_1.encode() in file.read(4096):
                    return True
    return False

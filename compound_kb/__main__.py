"""The `kb` command."""

import gc
import os
import sys

_FAULT = 70  # as in cli/group.py, which may be what cannot be loaded


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8":
        # Arguments, file names and output are UTF-8 whatever the locale says, as they are for git.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    gc.set_threshold(500_000)  # modules and records live to the end, so frequent searches for garbage find none
    is_hook = sys.argv[1:2] == ["hook"] and sys.argv[2:] not in (["--help"], ["-h"])
    try:
        status = _hook() if is_hook else _command()
    except Exception as error:
        # Left to Python this would exit 1, which git's hook takes for a finding.
        print(f"kb: cannot start ({type(error).__name__}: {error}). Install it again.", file=sys.stderr, flush=True)
        status = 0 if is_hook else _FAULT
    if status == _FAULT and "--under-pre-commit" in sys.argv and "GIT_INDEX_FILE" in os.environ:
        status = 0  # that framework refuses the commit for any other
    if is_hook or sys.argv[1:2] == ["search"]:
        # Tearing down the interpreter takes a tenth of a hook call, and what was printed has been flushed.
        os._exit(status)
    gc.freeze()  # spares the last search, at exit
    sys.exit(status)


def _hook() -> int:
    from compound_kb.hooks import hook

    return hook.main()


def _command() -> int:
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]

    from compound_kb.cli.group import run

    return run()


if __name__ == "__main__":
    main()

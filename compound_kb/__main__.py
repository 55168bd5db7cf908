"""The `kb` command."""

import gc
import os
import sys


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8":
        # Arguments, file names and output are UTF-8 whatever the locale says, as they are for git.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    gc.set_threshold(500_000)  # modules and records live to the end, so frequent searches for garbage find none
    if sys.argv[1:2] == ["hook"] and sys.argv[2:] not in (["--help"], ["-h"]):
        from compound_kb.hooks import hook

        status = hook.main()
        # Tearing down the interpreter takes a tenth of a hook call, and there is nothing left to save.
        os._exit(status)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]

    from compound_kb.cli.group import run

    status = run()
    if sys.argv[1:2] == ["search"]:
        os._exit(status)  # as for the hook; click has flushed what it printed
    gc.freeze()  # spares the last search, at exit
    sys.exit(status)


if __name__ == "__main__":
    main()

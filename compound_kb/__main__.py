"""The `kb` command."""

import os
import sys


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8":
        # Arguments, file names and output are UTF-8 whatever the locale says, as they are for git.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    if sys.argv[1:2] == ["hook"] and sys.argv[2:] not in (["--help"], ["-h"]):
        from compound_kb.agents import hook

        status = hook.main()
        # Tearing down the interpreter takes a tenth of a hook call, and there is nothing left to save.
        os._exit(status)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]

    from compound_kb.cli.group import run

    sys.exit(run())


if __name__ == "__main__":
    main()

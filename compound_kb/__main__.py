"""The `kb` command."""

import os
import sys


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8":
        # Arguments, file names and output are UTF-8 whatever the locale says, as they are for git.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="replace")  # type: ignore[union-attr]

    from compound_kb.cli.group import run

    sys.exit(run())


if __name__ == "__main__":
    main()

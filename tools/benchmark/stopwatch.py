"""Usage: stopwatch.py REPORT PROGRAM ARGUMENT...  Runs the program, and writes its seconds and peak bytes to REPORT.

It is a small process of its own, because a child's peak memory starts at that of its parent.
"""

import os
import sys
import time

report, *command = sys.argv[1:]
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(command[0], command, os.environ), 0)
seconds = time.perf_counter() - start
with open(report, "w", encoding="ascii") as file:
    print(seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024), file=file)
sys.exit(os.waitstatus_to_exitcode(status))

"""A forked kb must be the kb that users start."""

import sys

from lessons import LOCKED
from sandbox import KB, PROJECT

# Prints each module of kb whose top level asks, itself or through a call, for what differs between two commands.
IMPORTING = """
import os, sys, time
from fork_server import import_kb

def watch(owner, name):
    real = getattr(owner, name)
    def watched(*args):
        frame = sys._getframe()
        while frame.f_back and frame.f_code.co_name != "<module>":
            frame = frame.f_back
        if frame.f_globals["__name__"].startswith("compound_kb"):
            print(frame.f_globals["__name__"], name, *args[1:])
        return real(*args)
    setattr(owner, name, watched)

for each in [(type(os.environ), "__getitem__"), (os, "getcwd"), (os, "getpid"), (time, "time"), (time, "monotonic")]:
    watch(*each)
import_kb()
exec("os.environ.get('HOME')", {"os": os, "__name__": "compound_kb.canary"})
"""


def test_importing_kb_reads_no_variable_folder_or_clock(bare):
    found = bare.run(sys.executable, "-c", IMPORTING, PYTHONPATH=str(PROJECT / "tests/helpers")).stdout

    # click looks up the language, and a command with another locale is never forked.
    reads = [line for line in found.splitlines() if " LANG" not in line and " LC_" not in line]
    assert reads == ["compound_kb.canary __getitem__ HOME"]


def test_a_forked_command_answers_as_the_installed_script_does(repo):
    repo.store(LOCKED)
    below = repo.at("docs")

    for command in (["search", "locked", "café"], ["show", "nothing"], ["harvest", "--candidates", "-"]):
        started = below.run(KB, *command, stdin="[é", code=None)

        assert started.stdout or started.stderr
        for forked in (below.kb(*command, stdin="[é", code=None), below.run("kb", *command, stdin="[é", code=None)):
            assert (forked.returncode, forked.stdout, forked.stderr) == (
                started.returncode,
                started.stdout,
                started.stderr,
            )

"""The `kb` of git's hooks, shell scripts and terminals in a test. It hands its command to the fork server.

It must start fast, so it imports only what is built into Python.
"""

import _signal
import _socket
import marshal
import posix
import sys


def read_at_start(env):
    """The variables that a running Python can no longer take in."""
    return {name: value for name, value in env.items() if name.startswith(("PYTHON", "LANG", "LC_", "LD_"))}


def ask(line, streams, *, argv, cwd, env, prelude=""):
    """The server answers with the command's status. Until then a message is a Ctrl-C, and closing the line a kill."""
    packed = b"".join(stream.to_bytes(4, sys.byteorder) for stream in streams)
    request = marshal.dumps({"argv": argv, "cwd": cwd, "env": env, "prelude": prelude})
    line.sendmsg([request], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, packed)])


def answer(line):
    message = line.recv(32)
    assert message, "The fork server has ended. --no-fork runs the tests without it."
    return int(message)


def main(address, installed, usual):
    with open("/proc/self/environ", "rb") as given:  # Python has changed its own if the locale is C
        entries = given.read().decode("utf-8", "surrogateescape").split("\0")[:-1]
    argv, env = [installed, *sys.argv[1:]], dict(entry.split("=", 1) for entry in entries)
    if read_at_start(env) != usual:
        posix.execve(installed, argv, env)
    line = _socket.socket(_socket.AF_UNIX, _socket.SOCK_SEQPACKET)
    line.connect(address)
    ask(line, (0, 1, 2), argv=argv, cwd=posix.getcwd(), env=env)
    _signal.signal(_signal.SIGINT, lambda *_: line.send(b"!"))
    status = answer(line)
    if status < 0:
        _signal.raise_signal(-status)
    posix._exit(status)

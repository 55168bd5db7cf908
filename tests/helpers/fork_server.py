"""Runs `kb` without paying for its imports each time.

A server imports kb and its libraries once, and runs no command itself. For each command it forks a process that takes
the test's arguments, environment, folder and pipes, and calls the `main` that the installed script calls.
"""

import atexit
import gc
import marshal
import os
import pkgutil
import re
import select
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from pathlib import Path

from forking_kb import answer, ask, read_at_start

# The libraries that kb imports inside functions. A large one slows every fork, so it has a server of its own.
_LIGHT = ("dateutil.parser", "pathspec", "rapidfuzz", "re2", "snowballstemmer")
_LIBRARIES = {
    "light": _LIGHT,
    "sklearn": (*_LIGHT, "sklearn.feature_extraction.text"),
    "anthropic": (*_LIGHT, "anthropic.resources.messages", "httpcore2"),
    "mcp": (*_LIGHT, "compound_kb.hooks.mcp_server"),
}
_MAX_MESSAGE_BYTES = 1 << 20
_FORKING_KB = """\
#!{python} -IS
import sys
sys.path.append({helpers!r})
from forking_kb import main
main({address!r}, {installed!r}, {usual!r})
"""


@contextmanager
def serving(installed, env):
    """Gives the folder of the servers, which all workers share. Each imports nothing until its first command."""
    # pytest's own folders are too long for the address of a socket.
    with tempfile.TemporaryDirectory() as folder, ExitStack() as processes:
        env = env | {
            "HOME": folder,
            "OPENBLAS_NUM_THREADS": "1",
            "OMP_NUM_THREADS": "1",
        }  # threads do not survive a fork
        for name in _LIBRARIES:
            server = ForkServer(Path(folder, name))
            server.write_kb(installed, env)
            processes.enter_context(server.start(env))
        yield folder


def likely_server(folder, args, env):
    """A wrong guess costs only time."""
    if "anthropic" in args or "ANTHROPIC_API_KEY" in env:
        name = "anthropic"
    elif "mcp" in args:
        name = "mcp"
    else:
        name = "sklearn" if "audit" in args else "light"
    return ForkServer(Path(folder, name))


class ForkServer:
    def __init__(self, folder):
        self._name, self._address = folder.name, str(folder / "socket")
        self.kb = folder / "bin/kb"  # a program that stands in for the installed one

    def write_kb(self, installed, env):
        self.kb.parent.mkdir(parents=True)
        places = {"python": sys.executable, "helpers": str(Path(__file__).parent), "address": self._address}
        self.kb.write_text(_FORKING_KB.format(**places, installed=installed, usual=read_at_start(env)))
        self.kb.chmod(0o755)

    def start(self, env):
        """It serves until its input is closed."""
        with _socket() as door:
            door.bind(self._address)
            door.listen()
            command = [sys.executable, __file__, str(door.fileno()), self._name]
            return subprocess.Popen(
                command, env=env, cwd="/", stdin=subprocess.PIPE, pass_fds=[door.fileno()], start_new_session=True
            )

    def run(self, command, *, cwd, env, input, timeout, prelude=""):
        """As `subprocess.run` with captured text. `prelude` is Python source that runs just before `main`."""
        (its_stdin, stdin), (stdout, its_stdout), (stderr, its_stderr) = os.pipe(), os.pipe(), os.pipe()
        streams, env = [its_stdin, its_stdout, its_stderr], {name: os.fspath(value) for name, value in env.items()}
        # The line closes first, which ends a command that has timed out and with it the threads.
        with ThreadPoolExecutor() as pool, _socket() as line:
            line.settimeout(timeout)
            line.connect(self._address)
            ask(line, streams, argv=command, cwd=os.fspath(cwd), env=env, prelude=prelude)
            for stream in streams:
                os.close(stream)
            fed, printed = pool.submit(_feed, stdin, input or ""), pool.map(_drain, (stdout, stderr))
            status = answer(line)
            fed.result()
            return subprocess.CompletedProcess(command, status, *printed)


def _socket():
    return socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)


def _feed(pipe, text):
    with suppress(BrokenPipeError), open(pipe, "w", encoding="utf-8") as stream:
        stream.write(text)


def _drain(pipe):
    with open(pipe, encoding="utf-8") as stream:
        return stream.read()


def import_kb():
    for module in pkgutil.walk_packages(import_module("compound_kb").__path__, "compound_kb."):
        if "mcp_server" not in module.name:  # the MCP SDK is large
            import_module(module.name)


class _Patterns:
    """Compiling regular expressions is a third of a short command. Forks name theirs, and later forks inherit them."""

    def __init__(self):
        self.named, self._naming = socket.socketpair(type=socket.SOCK_DGRAM)
        self._naming.setblocking(False)
        self._compile, self._compiled, self._seen = re._compiler.compile, {}, set()

    def lend(self):
        re._compiler.compile = self._inherited

    def _inherited(self, *pattern):
        if pattern in self._compiled:
            return self._compiled[pattern]
        compiled = self._compile(*pattern)
        with suppress(OSError, ValueError):
            self._naming.send(marshal.dumps(pattern))
        return compiled

    def learn(self):
        pattern = marshal.loads(self.named.recv(_MAX_MESSAGE_BYTES))
        if pattern in self._seen and pattern not in self._compiled:  # many are made from one test's own text
            self._compiled[pattern] = self._compile(*pattern)
        self._seen.add(pattern)


def _serve(door, libraries):
    if sys.stdin in select.select([sys.stdin, door], [], [])[0]:
        return
    gc.disable()
    for name in libraries:
        import_module(name)
    import_kb()
    if "anthropic" in sys.modules:  # it builds the schemas of a reply when it first sees one
        sys.modules["anthropic"].types.Message.construct(content=[{"type": "text", "text": ""}], usage={})
    patterns = _Patterns()
    running = {}  # a descriptor that is readable once a fork has ended: its id, and the line to whoever asked
    while True:
        lines = [line for _, line in running.values()]
        ready, _, _ = select.select([sys.stdin, door, patterns.named, *running, *lines], [], [])
        if sys.stdin in ready:
            return
        if patterns.named in ready:
            patterns.learn()
        for ended, (pid, line) in list(running.items()):
            if line in ready and line.recv(1):
                os.killpg(pid, signal.SIGINT)
            elif ended in ready or line in ready:
                del running[ended]
                os.close(ended)
                _finish(pid, line, abandoned=ended not in ready)
        if door in ready:
            line, _ = door.accept()
            message, streams, _, _ = socket.recv_fds(line, _MAX_MESSAGE_BYTES, 3)
            gc.freeze()  # a fork would copy every page that the collector looks at
            pid = os.fork()
            if pid == 0:
                for each in (door, line, *lines):
                    each.close()
                gc.enable()
                patterns.lend()
                os._exit(_be_kb(streams, **marshal.loads(message)))
            for stream in streams:
                os.close(stream)
            running[os.pidfd_open(pid)] = pid, line


def _finish(pid, line, abandoned):
    if abandoned:
        with suppress(ProcessLookupError):
            os.killpg(pid, signal.SIGKILL)
    with line, suppress(OSError):
        line.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))


def _be_kb(streams, argv, cwd, env, prelude):
    os.setsid()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a run in the background has it turned off
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    # The server's own stream objects remember what they were opened on.
    sys.stdin = open(0, closefd=False)  # noqa: SIM115
    sys.stdin.reconfigure(errors=sys.__stdin__.errors, newline="\n")
    sys.stdout = open(1, "w", errors=sys.__stdout__.errors, closefd=False)  # noqa: SIM115
    sys.stderr = open(2, "w", 1, errors=sys.__stderr__.errors, closefd=False)  # noqa: SIM115
    sys.stdin.buffer.raw.name = "<stdin>"
    status = 0
    try:
        os.chdir(cwd)
        os.environ.clear()
        os.environ.update(env)
        time.tzset()
        sys.argv, sys.orig_argv = argv, [sys.executable, *argv]
        exec(prelude, {})
        import_module("compound_kb.__main__").main()
    except SystemExit as leaving:
        status = leaving.code or 0
    except BaseException:
        traceback.print_exc()
        status = 1
    # What Python does at exit, short of taking every module apart.
    threading._shutdown()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    sys.stderr.flush()
    return status


if __name__ == "__main__":
    del sys.path[0]  # the helpers' names must not hide a library's
    _serve(socket.socket(fileno=int(sys.argv[1])), _LIBRARIES[sys.argv[2]])
    os._exit(0)

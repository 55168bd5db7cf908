"""Runs `kb` without paying for its imports each time.

A server imports kb and its libraries once, and runs no command itself. For each command it forks a process that takes
the test's arguments, environment, folder and pipes, and calls the `main` that the installed script calls.
"""

import atexit
import gc
import json
import os
import pkgutil
import signal
import socket
import subprocess
import sys
import threading
import time
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib import import_module

# The libraries that kb imports inside functions. A large one slows every fork, so it has a server of its own.
_LIGHT = ("dateutil.parser", "pathspec", "rapidfuzz", "re2")
_SCIKIT_LEARN = (*_LIGHT, "sklearn.feature_extraction.text")
_ANTHROPIC = (*_LIGHT, "anthropic.resources.messages", "httpcore2")
_MAX_MESSAGE_BYTES = 1 << 20


def likely_libraries(args, env):
    """A wrong guess costs only time."""
    if "anthropic" in args or "ANTHROPIC_API_KEY" in env:
        return _ANTHROPIC
    return _SCIKIT_LEARN if "audit" in args else _LIGHT


class ForkServer:
    def __init__(self, env, libraries):
        self._line, far_end = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with far_end:
            self._process = subprocess.Popen(
                [sys.executable, "-P", __file__, str(far_end.fileno()), *libraries],
                env=env | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"},  # threads do not survive a fork
                cwd="/",
                stdin=subprocess.DEVNULL,
                pass_fds=[far_end.fileno()],
            )

    def close(self):
        self._line.close()
        self._process.wait()

    def run(self, command, *, cwd, env, input, timeout, prelude=""):
        """As `subprocess.run` with captured text. `prelude` is Python source that runs just before `main`."""
        (its_stdin, stdin), (stdout, its_stdout), (stderr, its_stderr) = os.pipe(), os.pipe(), os.pipe()
        request = {"argv": command, "cwd": cwd, "env": env, "prelude": prelude}
        streams = [its_stdin, its_stdout, its_stderr]
        socket.send_fds(self._line, [json.dumps(request, default=os.fspath).encode()], streams)
        for stream in streams:
            os.close(stream)
        pid = self._number(timeout)
        with ThreadPoolExecutor() as pool:
            fed, printed = pool.submit(_feed, stdin, input or ""), pool.map(_drain, (stdout, stderr))
            try:
                status = self._number(timeout)
            except BaseException:
                os.killpg(pid, signal.SIGKILL)
                self._number(timeout)  # or the next command would take this one's status
                raise
            fed.result()
            return subprocess.CompletedProcess(command, status, *printed)

    def _number(self, timeout):
        self._line.settimeout(timeout)
        message = self._line.recv(32)
        assert message, "The fork server has ended. --no-fork runs the tests without it."
        return int(message)


def _feed(pipe, text):
    with suppress(BrokenPipeError), open(pipe, "w", encoding="utf-8") as stream:
        stream.write(text)


def _drain(pipe):
    with open(pipe, encoding="utf-8") as stream:
        return stream.read()


def import_kb():
    for module in pkgutil.walk_packages(import_module("compound_kb").__path__, "compound_kb."):
        # The MCP SDK is large, and its tests start the installed script.
        if "mcp_server" not in module.name:
            import_module(module.name)


def _serve(line, libraries):
    gc.disable()
    for name in libraries:
        import_module(name)
    import_kb()
    gc.freeze()  # a fork would copy every page that the collector looks at
    gc.enable()
    while True:
        message, streams, _, _ = socket.recv_fds(line, _MAX_MESSAGE_BYTES, 3)
        if not message:
            return
        pid = os.fork()
        if pid == 0:
            line.close()
            os._exit(_be_kb(streams, **json.loads(message)))
        for stream in streams:
            os.close(stream)
        line.send(b"%d" % pid)
        line.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))


def _be_kb(streams, argv, cwd, env, prelude):
    os.setsid()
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
    _serve(socket.socket(fileno=int(sys.argv[1])), sys.argv[2:])
    os._exit(0)

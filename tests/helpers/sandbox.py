"""A scratch repository, and the commands that a user would type in it."""

import json
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
from dataclasses import dataclass, replace
from pathlib import Path

import pexpect
from fork_server import likely_server
from forking_kb import read_at_start

PROJECT = Path(__file__).parents[2]
SCRIPTS = Path(sysconfig.get_path("scripts"))
KB = str(SCRIPTS / "kb")
NOW = "2027-03-01T10:00:00+00:00"
ENV = {
    "PATH": os.pathsep.join([str(SCRIPTS), "/usr/local/bin", "/usr/bin", "/bin"]),
    "LANG": "C.UTF-8",
    "TZ": "UTC",
    "KB_NOW": NOW,
    "GIT_CONFIG_NOSYSTEM": "1",
}
_TIMEOUT = 300
_PRELOADED = "preloaded"
_GIT_CONFIG = """\
[user]
name = Dev
email = dev@example.com
[init]
defaultBranch = main
[core]
fsync = none
[maintenance]
auto = false
"""


def hear_ctrl_c():
    """A test run that was started in the background has the signal turned off."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def _checked(done, code):
    assert "Traceback" not in done.stderr and "a fault in kb" not in done.stderr, done.stderr
    assert code is None or done.returncode == code, f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
    return done


@dataclass
class Sandbox:
    root: Path
    home: Path
    env: dict
    preloaded: str = ""
    servers = None  # conftest.py puts here the folder of the fork servers

    @classmethod
    def create(cls, folder):
        root, home = folder.resolve() / "project", folder.resolve() / "home"
        root.mkdir()
        home.mkdir()
        (home / ".gitconfig").write_text(_GIT_CONFIG)
        sandbox = cls(root, home, ENV | {"HOME": str(home)})
        sandbox.env["PATH"] = os.path.dirname(sandbox.program()) + os.pathsep + ENV["PATH"]
        sandbox.git("init", "-q")
        return sandbox

    def at(self, folder):
        """The same user in another folder: a subfolder, a worktree or a clone."""
        return replace(self, root=self.root / folder, env=dict(self.env))

    def copy_to(self, folder):
        """The same repository and home, for a test that starts where an expensive set-up ended."""
        shutil.copytree(self.home.parent, folder, symlinks=True, dirs_exist_ok=True)
        root, home = folder.resolve() / self.root.name, folder.resolve() / self.home.name
        return replace(self, root=root, home=home, env=self.env | {"HOME": str(home)})

    def preload(self, source):
        """Run this source first in every kb from now on, also in those that git or kb itself starts."""
        self.preloaded = source
        self.env["PYTHONPATH"] = str(self.write(self.home.parent / _PRELOADED / "sitecustomize.py", source).parent)

    def run(self, *command, stdin="", code=0, **env):
        """Run a command and insist on its exit code, unless that is None."""
        done = subprocess.run(
            [str(part) for part in command],
            cwd=self.root,
            env=self.env | env,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=_TIMEOUT,
        )
        return _checked(done, code)

    def kb(self, *args, stdin="", code=0, prelude="", **env):
        """Run kb, forked where that is the same as starting it. `prelude` is Python source to run in it first."""
        whole_env = self.env | env
        if self._can_fork(whole_env):
            command, first = [KB, *map(str, args)], f"{self.preloaded}\n{prelude}"
            server = likely_server(self.servers, command, whole_env)
            done = server.run(command, cwd=self.root, env=whole_env, input=stdin, timeout=_TIMEOUT, prelude=first)
            return _checked(done, code)
        with_prelude = (sys.executable, "-BP", "-c", f"from compound_kb.__main__ import main\n{prelude}\nmain()")
        return self.run(*with_prelude if prelude else [KB], *args, stdin=stdin, code=code, **env)

    def program(self, *args):
        """The kb to start with these arguments, for a test that starts it in its own way."""
        return str(likely_server(self.servers, args, self.env).kb) if self._can_fork(self.env) else KB

    def terminal(self, *args, **env):
        """kb in a pseudo-terminal."""
        program, args, env = self.program(*args), list(map(str, args)), self.env | env
        child = pexpect.spawn(
            program, args, cwd=self.root, env=env, encoding="utf-8", timeout=_TIMEOUT, preexec_fn=hear_ctrl_c
        )
        child.delaybeforesend = None  # it is for programs that turn off the echo
        return child

    def _can_fork(self, env):
        usual = ENV | ({"PYTHONPATH": str(self.home.parent / _PRELOADED)} if self.preloaded else {})
        return self.servers and read_at_start(env) == read_at_start(usual)

    def json(self, command, *args, **options):
        return json.loads(self.kb(command, "--json", *args, **options).stdout)

    def git(self, *args, **options):
        return self.run("git", *args, **options).stdout

    def propose(self, *candidates, flags=("--dry-run",), **options):
        batch = json.dumps({"candidates": candidates})
        return self.json("harvest", "--candidates", "-", *flags, stdin=batch, **options)["proposals"]

    def store(self, *candidates, **options):
        """Write candidates, and return their proposals."""
        return self.propose(*candidates, flags=("--yes",), **options)

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def commit(self, message="Work"):
        self.git("add", "-A")
        self.git("commit", "-qm", message, "--allow-empty")

    def staged(self):
        return self.git("diff", "--cached", "--name-only", "-z").split("\0")[:-1]

    def status(self):
        return self.git("status", "--porcelain", "-uall")

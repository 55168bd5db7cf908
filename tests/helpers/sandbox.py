"""A scratch repository, and the commands that a user would type in it."""

import json
import os
import subprocess
import sysconfig
from dataclasses import dataclass, replace
from pathlib import Path

PROJECT = Path(__file__).parents[2]
SCRIPTS = Path(sysconfig.get_path("scripts"))
KB = str(SCRIPTS / "kb")
NOW = "2027-03-01T10:00:00+00:00"


@dataclass
class Sandbox:
    root: Path
    home: Path
    env: dict

    @classmethod
    def create(cls, folder):
        root, home = folder.resolve() / "project", folder.resolve() / "home"
        root.mkdir()
        home.mkdir()
        (home / ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.com\n[init]\ndefaultBranch = main\n")
        path = os.pathsep.join([str(SCRIPTS), "/usr/local/bin", "/usr/bin", "/bin"])
        env = {
            "PATH": path,
            "HOME": str(home),
            "LANG": "C.UTF-8",
            "TZ": "UTC",
            "KB_NOW": NOW,
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        sandbox = cls(root, home, env)
        sandbox.git("init", "-q")
        return sandbox

    def at(self, folder):
        """The same user in another folder: a subfolder, a worktree or a clone."""
        return replace(self, root=self.root / folder, env=dict(self.env))

    def run(self, *command, stdin="", code=0, **env):
        """Run a command and insist on its exit code, unless that is None."""
        done = subprocess.run(
            [str(part) for part in command],
            cwd=self.root,
            env=self.env | env,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=300,
        )
        assert "Traceback" not in done.stderr and "a fault in kb" not in done.stderr, done.stderr
        assert code is None or done.returncode == code, f"exit {done.returncode}\n{done.stdout}\n{done.stderr}"
        return done

    def kb(self, *args, **options):
        return self.run(KB, *args, **options)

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

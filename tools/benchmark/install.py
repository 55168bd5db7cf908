"""kb and its peers, installed as their users have them."""

import subprocess
import sys
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]
PEERS = {"@os-eco/mulch-cli": "0.10.7", "@tobilu/qmd": "0.9.0", "@oven/bun-linux-x64": "1.5.0"}
# qmd cannot start without this optional dependency. Its others are 700 MB of runtimes for models.
_NEEDED_BY_QMD = "sqlite-vec-linux-x64"


def kb(folder: Path) -> Path:
    """pip builds a wheel from the working tree, and compiles its bytecode. Returns the folder of programs."""
    programs = folder / "venv/bin"
    if not (programs / "pip").exists():
        subprocess.run([sys.executable, "-m", "venv", "--clear", programs.parent], check=True)
    subprocess.run([programs / "pip", "install", "--quiet", "--disable-pip-version-check", PROJECT], check=True)
    return programs


def peers(folder: Path) -> Path:
    """Returns the folder of packages. No install script runs."""
    packages = [*(f"{name}@{version}" for name, version in PEERS.items()), _NEEDED_BY_QMD]
    flags = ["--ignore-scripts", "--omit=optional", "--no-audit", "--no-fund", "--prefer-offline", "--loglevel=error"]
    subprocess.run(["npm", "install", "--prefix", folder / "peers", *flags, *packages], check=True, stdout=sys.stderr)
    return folder / "peers/node_modules"

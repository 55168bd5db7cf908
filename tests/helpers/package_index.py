"""How pip reaches its index from a sandbox."""

import os
import subprocess
import sys

# Only what pip needs to reach its index; the sandbox's home has no pip settings.
PIP = {
    name: value
    for name, value in os.environ.items()
    if name.upper().startswith("PIP_") or name.upper().endswith(("_PROXY", "_CA_BUNDLE", "_CERT_FILE"))
}


def pip_settings():
    settings = subprocess.check_output([sys.executable, "-m", "pip", "config", "list"], text=True)
    pairs = (line.partition(".")[2].split("=", 1) for line in settings.splitlines())
    named = {f"PIP_{key.upper().replace('-', '_')}": value.strip("'") for key, value in pairs if key != "config-file"}
    return named | PIP

"""Copilot CLI."""

from real_clients import URL
from real_clients.apis import chat_completions

PACKAGE = "@github/copilot@1.0.102"
PROGRAM = "copilot"
API = chat_completions
MEMORY_FILE = "AGENTS.md"


def prepare(repo):
    # The model's name decides which editing tools it is given.
    repo.env |= {
        "COPILOT_PROVIDER_BASE_URL": f"{URL}/v1",
        "COPILOT_MODEL": "claude-sonnet-4",
        "COPILOT_OFFLINE": "true",
    }
    repo.env["COPILOT_ALLOW_ALL"] = "true"  # also trusts the folder, which no flag can do with `--continue`


def command(prompt, resume):
    return [PROGRAM, "-p", prompt, *(["--continue"] if resume else [])]


def call(step):
    if "run" in step:
        return "bash", {"command": step["run"], "description": "Run it", "initial_wait": 120}
    if "read" in step:
        return "view", {"path": step["read"]}
    return "edit", {"path": step["edit"], "old_str": step["old"], "new_str": step["new"]}

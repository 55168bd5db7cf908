"""Codex."""

import shlex

from real_clients import URL
from real_clients.apis import responses

PACKAGE = "@openai/codex@0.177.3"
PROGRAM = "codex"
API = responses
MEMORY_FILE = "AGENTS.md"
CONFIG = """model_provider = "scripted"
[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
wire_api = "responses"
[projects."{root}"]
trust_level = "trusted"
"""
PATCH = "*** Begin Patch\n*** Update File: {edit}\n@@\n-{old}\n+{new}\n*** End Patch\n"


def prepare(repo):
    repo.write(repo.home / ".codex/config.toml", CONFIG.format(url=URL, root=repo.root))


def command(prompt, resume):
    # A person trusts the hooks in Codex's own screen. The sandbox stays as it is by default.
    return [PROGRAM, "exec", "--dangerously-bypass-hook-trust", *(["resume", "--last"] if resume else []), prompt]


def call(step):
    if "edit" in step:
        return "apply_patch", PATCH.format(**step)
    line = step["run"] if "run" in step else shlex.join(["cat", step["read"]])
    return "exec_command", {"cmd": line, "login": False, "yield_time_ms": 30_000}

"""OpenCode."""

import json

from real_clients import URL
from real_clients.apis import chat_completions

PACKAGE = "opencode-ai@1.19.5"
PROGRAM = "opencode"
API = chat_completions
MEMORY_FILE = "AGENTS.md"


def prepare(repo):
    provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{URL}/v1"}, "models": {"m": {}}}
    config = {"provider": {"scripted": provider}, "model": "scripted/m", "snapshot": False}
    repo.write(repo.home / ".config/opencode/opencode.json", json.dumps(config))
    repo.env |= {f"OPENCODE_DISABLE_{name}": "true" for name in ("MODELS_FETCH", "AUTOUPDATE", "LSP_DOWNLOAD")}
    repo.env["npm_config_offline"] = "true"  # it tries to install its plugin library before it loads any plugin
    repo.env["PWD"] = str(repo.root)


def command(prompt, resume):
    return [PROGRAM, "run", *(["--continue"] if resume else []), prompt]


def call(step):
    if "run" in step:
        return "bash", {"command": step["run"], "description": "Run it"}
    if "read" in step:
        return "read", {"filePath": step["read"]}
    return "edit", {"filePath": step["edit"], "oldString": step["old"], "newString": step["new"]}

"""Gemini CLI."""

import json

from real_clients import URL
from real_clients.apis import generate_content

PACKAGE = "@google/gemini-cli@0.72.0"
PROGRAM = "gemini"
API = generate_content
MEMORY_FILE = "GEMINI.md"
SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "model": {"name": "gemini-2.5-pro"},
}


def prepare(repo):
    repo.write(repo.home / ".gemini/settings.json", json.dumps(SETTINGS))
    repo.write(repo.home / ".gemini/trustedFolders.json", json.dumps({str(repo.root): "TRUST_FOLDER"}))
    repo.env |= {"GOOGLE_GEMINI_BASE_URL": URL, "GEMINI_API_KEY": "dummy", "GEMINI_CLI_NO_RELAUNCH": "true"}


def command(prompt, resume):
    return [PROGRAM, "-p", prompt, "--approval-mode", "yolo", *(["--resume", "latest"] if resume else [])]


def call(step):
    if "run" in step:
        return "run_shell_command", {"command": step["run"]}
    if "read" in step:
        return "read_file", {"file_path": step["read"]}
    change = {"old_string": step["old"], "new_string": step["new"], "instruction": "Change the line."}
    return "replace", {"file_path": step["edit"]} | change

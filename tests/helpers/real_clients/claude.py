"""Claude Code."""

from real_clients import URL
from real_clients.apis import messages

PACKAGE = "@anthropic-ai/claude-code@2.1.358"
PROGRAM = "claude"
API = messages
MEMORY_FILE = "CLAUDE.md"
QUIET = (
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC",
    "DISABLE_TELEMETRY",
    "DISABLE_ERROR_REPORTING",
    "DISABLE_AUTOUPDATER",
)


def prepare(repo):
    # With a token and no API key, `auto` has to go through the client, as it does for a subscription.
    repo.env |= {"ANTHROPIC_BASE_URL": URL, "ANTHROPIC_AUTH_TOKEN": "dummy", "CLAUDE_CODE_TMPDIR": repo.env["TMPDIR"]}
    repo.env |= dict.fromkeys(QUIET, "1")


def command(prompt, resume):
    allowed = ("--permission-mode", "manual", "--allowedTools", "Bash,Read,Edit")
    return [PROGRAM, "-p", prompt, *(["--continue"] if resume else []), *allowed]


def call(step):
    if "run" in step:
        return "Bash", {"command": step["run"]}
    if "read" in step:
        return "Read", {"file_path": step["read"]}
    return "Edit", {"file_path": step["edit"], "old_string": step["old"], "new_string": step["new"]}

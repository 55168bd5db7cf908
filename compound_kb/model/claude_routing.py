"""Whether settings have Claude Code talk to a gateway or a cloud, which a call from elsewhere would miss."""

import re
from pathlib import Path

_REROUTES = re.compile(r'"(?:ANTHROPIC_\w*BASE_URL|CLAUDE_CODE_USE_(?:BEDROCK|VERTEX|FOUNDRY))"')


def is_rerouted(*settings_folders: Path) -> bool:
    files = (folder / name for folder in settings_folders for name in ("settings.json", "settings.local.json"))
    return any(_REROUTES.search(file.read_text(encoding="utf-8", errors="replace")) for file in files if file.is_file())

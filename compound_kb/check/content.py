"""Faults within one file."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator

from compound_kb import clock
from compound_kb.check.scope import Scope
from compound_kb.errors import KbError
from compound_kb.findings import Finding
from compound_kb.records.common import DATE_KEYS
from compound_kb.redact import find_secrets
from compound_kb.repo import filters
from compound_kb.text import counted, plain_words, short_hash


def frontmatter(scope: Scope) -> Iterator[Finding]:
    flawed_logs = {each.file: each for each in scope.view.catalog if each.flaw and each.is_entry}
    for path, document in scope.documents.items():
        record = scope.view.catalog.get(path) or flawed_logs.get(path)
        if record is None or (record.kind == "rule" and path.endswith(".mdc")):
            continue  # Cursor writes its globs unquoted, which is not YAML
        if record.flaw:
            message = f"{record.flaw[0].upper()}{record.flaw[1:]}. {record.flaw_cure}"
            try:
                if "UTF-8" in record.flaw:
                    filters.require_faithful(scope.view.repo.git, {path: scope.view.repo.content(path) or b""})
            except KbError as error:  # as in a clone without the key, where saving it anew would destroy it
                yield Finding("invalid-frontmatter", "warning", path, 1, str(error))
                continue
            yield Finding("invalid-frontmatter", "error", path, record.flaw_line, message)
        elif record.kind == "solution" and not document.header:
            message = (
                "It has no frontmatter. "
                "Add `date`, `area` and `symptoms` between `---` lines, so that its error finds it."
            )
            yield Finding("no-frontmatter", "warning", path, 1, message)
        elif written := document.value(*DATE_KEYS):
            try:
                clock.parse_date(written)
            except KbError as error:
                line, ambiguous = scope.line_of(path, written.lower()), isinstance(error, clock.AmbiguousDate)
                yield Finding("invalid-date", "warning" if ambiguous else "error", path, line, str(error))


def unknown_statuses(scope: Scope) -> Iterator[Finding]:
    """Once for each word, however many records have it."""
    users = defaultdict(list)
    for record in scope.view.catalog:
        if record.written_status and record.status == "unknown":
            word = re.split(r"(?<=\w)\s*(?:[(（,;:]|\s[\d–—-])", record.written_status)[0]
            users[plain_words(word)].append((record.file, word))
    for key, records in users.items():
        path, word = min(records)
        message = (
            f"kb does not know the status `{word}` ({counted(len(records), 'decision')}), and takes it as live. "
            f'Under [statuses] in .kb.toml, write `{json.dumps(word, ensure_ascii=False)} = "accepted"`, '
            "or proposed, rejected, deprecated or superseded."
        )
        yield Finding("unknown-status", "warning", path, scope.line_of(path, word.lower()), message, key)


def secrets(scope: Scope) -> Iterator[Finding]:
    for path, document in scope.documents.items():
        for secret in find_secrets(document.text):
            message = (
                f"This looks like a real {secret.name}. Replace it with a placeholder, and revoke it if it was shared."
            )
            about = short_hash(document.text[secret.start : secret.end])
            yield Finding("secret", "error", path, document.line_at(secret.start), message, about)


def conflict_markers(scope: Scope) -> Iterator[Finding]:
    for path, document in scope.documents.items():
        if "\n>>>>>>> " in document.text:
            in_code = {line.start for line in document.lines if not line.prose}
            for found in re.finditer(r"(?m)^<{7} ", document.text):
                if found.start() not in in_code:
                    message = "A merge conflict is left here. Run `kb sync`, and resolve what it leaves."
                    yield Finding("conflict-marker", "error", path, document.line_at(found.start()), message)

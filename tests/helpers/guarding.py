"""A project with a lesson, and guards for it."""

import yaml

LESSON = "docs/solutions/naive-time.md"
NAIVE = {
    "kind": "guard",
    "title": "No naive timestamps",
    "type": "forbid",
    "pattern": r"\butcnow\(",
    "paths": ["src/**"],
    "bad": ["datetime.utcnow()"],
    "good": ["datetime.now(UTC)"],
    "lesson": LESSON,
}
VERIFY = '#!/bin/sh\ntouch "$HOME/ran"\n! grep -rn TODO src\n'
SCRIPT = {
    "type": "script",
    "script": "verify.sh",
    "paths": ["src/**"],
    "bad": ["src/a.py\nTODO"],
    "good": ["src/a.py\ndone"],
    "lesson": LESSON,
}


def lesson(title, cause, fix):
    return f"---\ndate: 2027-01-01\n---\n# {title}\n\n## Root cause\n\n{cause}\n\n## Fix\n\n{fix}\n"


def guarded(repo):
    """With one line that is older than any guard."""
    repo.write(LESSON, lesson("Naive time", "`datetime.utcnow()` has no zone.", "Use `datetime.now(UTC)`."))
    repo.write("src/old.py", "import datetime\n\n\ndef made():\n    return datetime.utcnow()\n")
    repo.commit()
    return repo


def guard_file(repo, slug, fields):
    """As someone would write it by hand."""
    front = yaml.safe_dump({key: value for key, value in fields.items() if key != "kind"})
    body = "Naive values break comparisons.\n\n## Fix\n\nUse an aware time.\n"
    repo.write(f"docs/kb/guards/{slug}.md", f"---\ndate: 2027-01-02\n{front}---\n# {slug}\n\n{body}")


def findings(repo, *flags):
    found = repo.json("check", *flags, code=None)["findings"]
    return [each for each in found if "pointer" not in each["code"] and each["path"] != "CLAUDE.md"]


def codes(repo, *flags):
    return [(each["code"], each["severity"]) for each in findings(repo, *flags)]


def refused_lines(repo, *flags):
    return [f"{each['path']}:{each['line']}" for each in findings(repo, *flags) if each["severity"] == "error"]

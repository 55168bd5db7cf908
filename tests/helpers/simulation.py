"""Twenty branches, each in a real clone, add, fold and supersede, and are merged or rebased in random order.

Nobody edits a file: whenever git stops, the only answer is `kb sync`. For the figures in docs/measurements.md:

    [SPACERS=99] python tests/helpers/simulation.py 1 2 3
"""

import contextlib
import io
import json
import os
import random
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path
from unittest import mock

from block_merges import SPACERS
from sandbox import Sandbox

from compound_kb.cli.group import kb as commands

BRANCHES = 20
AT_ONCE = 5  # branches open at any time
AREAS = ("billing", "build", "deploy", "search", "testing")
_BLOCK = re.compile(r"(?s)<!-- kb:begin -->.*<!-- kb:end -->")


def kb(clone, *args):
    """The real command, but in this process: loading scikit-learn for each call would take minutes."""
    printed = io.StringIO()
    with (
        contextlib.chdir(clone.root),
        mock.patch.dict(os.environ, clone.env, clear=True),
        contextlib.redirect_stdout(printed),
        contextlib.redirect_stderr(io.StringIO()),
    ):
        code = commands.main([*args, "--json"], standalone_mode=False)
    assert not code, f"kb {' '.join(args)}: {printed.getvalue()}\n{clone.git('diff')}"
    return json.loads(printed.getvalue())


class Team:
    def __init__(self, main, seed, spacers):
        self.main, self.random, self.tally = main, random.Random(seed), Counter()
        self.written = []  # a title and words that its record must hold
        self.replaced = []  # the titles of a decision and its successor
        self.published = set()
        main.write("CLAUDE.md", "# Shop\n\nOur own words.\n")
        kb(main, "init", "--yes", "--no-hooks")
        main.write(".kb.toml", main.read(".kb.toml") + f"\n[pointers]\nspacers = {spacers}\n")
        self.store(main, [make(main) for make, count in ((self.lesson, 12), (self.decision, 6)) for _ in range(count)])

    def words(self, count):
        syllables = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]
        return " ".join("".join(self.random.choices(syllables, k=3)) for _ in range(count))

    def live(self, clone, kind, among=None):
        records = kb(clone, "list", "--kind", kind)["records"]
        return self.random.choice([record for record in records if record["status"] != "superseded"][:among])

    def lesson(self, clone):
        title, told = self.words(3), {part: self.words(6) for part in ("problem", "root_cause", "fix")}
        self.written += [(title, words) for words in told.values()]
        return {"kind": "solution", "title": title, "area": self.random.choice(AREAS), "new": True, **told}

    def fold(self, clone):
        old = self.live(clone, "solution", among=4)  # a few lessons recur most
        lists = {"symptoms": [self.words(4)], "tags": [self.words(1)], "failed_attempts": [self.words(5)]}
        told = {part: self.words(6) for part in ("problem", "root_cause", "fix")}
        self.written += [(old["title"], words) for words in [*told.values(), *(each[0] for each in lists.values())]]
        return {"kind": "solution", "title": self.words(3), "into": old["path"], **told, **lists}

    def decision(self, clone):
        title, decided = self.words(3), self.words(6)
        self.written.append((title, decided))
        return {"kind": "decision", "title": title, "context": self.words(6), "decision": decided, "new": True}

    def supersede(self, clone):
        old, successor = self.live(clone, "decision"), self.decision(clone)
        self.replaced.append((old["title"], successor["title"]))
        return successor | {"new": False, "supersedes": [old["path"]]}

    def convention(self, clone):
        title = f"Always {self.words(4)}."
        self.written.append((title, title))
        return {"kind": "convention", "title": title, "new": True}

    def store(self, clone, candidates):
        batch = clone.home / "candidates.json"
        batch.write_text(json.dumps({"candidates": candidates}))
        proposals = kb(clone, "harvest", "--candidates", str(batch), "--yes")["proposals"]
        assert all(proposal["written"] for proposal in proposals), proposals
        clone.commit()

    def branch(self, number):
        self.main.git("clone", "-q", ".", f"../clone-{number}")
        clone = self.main.at(f"../clone-{number}")
        clone.git("switch", "-qc", "topic")
        clone.git("config", "merge.conflictStyle", self.random.choice(["merge", "diff3"]))
        deeds = [self.lesson, self.fold, self.decision, self.supersede, self.convention]
        for deed in self.random.choices(deeds, [3, 3, 1, 2, 1], k=self.random.randint(1, 3)):
            self.store(clone, [deed(clone)])
        return clone

    def land(self, clone):
        way = self.random.choice(["merge", "merge main first", "rebase"])
        if way == "merge":
            self.main.git("fetch", "-q", str(clone.root), "topic")
            self.settle(self.main, "merge", "--no-ff", "FETCH_HEAD")
        else:
            clone.git("fetch", "-q")
            self.settle(clone, way.split()[0], "origin/main")
            self.main.git(
                "pull",
                "-q",
                "--no-rebase",
                "--no-edit",
                "--ff" if way == "rebase" else "--no-ff",
                str(clone.root),
                "topic",
            )
        now = set(self.main.git("ls-files", "docs").splitlines())
        assert self.published <= now, "a record on the default branch changed its name"
        self.published = now

    def settle(self, clone, verb, *args):
        met = {"branches"}
        while clone.run("git", verb, *args, code=None, GIT_EDITOR="true").returncode:
            unmerged = clone.git("diff", "--name-only", "--diff-filter=U").splitlines()
            assert unmerged, clone.status()
            met |= {"any conflict"} | {_what_conflicts(clone, path) for path in unmerged}
            met |= {"renumbered"} if kb(clone, "sync")["renumbered"] else set()
            args = ("--continue",)
        synced = kb(clone, "sync")
        met |= {"renumbered"} if synced["renumbered"] else set()
        if synced["staged"]:
            clone.commit("Sync")
        self.tally.update(met)

    def losses(self):
        records = {record["title"]: record for record in kb(self.main, "list")["records"]}
        texts = {title: self.main.read(record["path"].partition("#")[0]) for title, record in records.items()}
        lost = [words for title, words in self.written if words not in texts.get(title, "")]
        memory = self.main.read("CLAUDE.md")
        for old, successor in self.replaced:
            claimants = [records[title]["path"] for replaced, title in self.replaced if replaced == old]
            named = records[old]["superseded_by"]
            number = Path(records[old]["path"]).name[:4]
            if sorted(named) != sorted(claimants) or number not in texts[successor]:
                lost.append(f"{old} -> {successor}")
        return lost + ["Our own words."] * ("# Shop\n\nOur own words.\n" not in memory)


def _what_conflicts(clone, path):
    if path != "CLAUDE.md":
        return "lesson conflicts" if "solutions" in path else "decision conflicts"
    return "block conflicts" if "\n=======" in _BLOCK.search(clone.read(path))[0] else "convention conflicts"


def run(main, seed, spacers=SPACERS):
    team, waiting = Team(main, seed, spacers), []
    for number in range(BRANCHES):
        waiting.append(team.branch(number))
        while len(waiting) >= AT_ONCE or (waiting and number == BRANCHES - 1):
            team.land(waiting.pop(team.random.randrange(len(waiting))))
    return team


if __name__ == "__main__":
    total = Counter()
    for each in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as folder:
            finished = run(Sandbox.create(Path(folder)), int(each))
            total += finished.tally + Counter(lost=len(finished.losses()))
    print(json.dumps({"lost": 0} | total, indent=2))

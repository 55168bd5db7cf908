"""What the page says, gathered from the parts that know it."""

import os
from collections import Counter
from typing import Any, NamedTuple

from compound_kb import audit, clock
from compound_kb.guards import catches
from compound_kb.ladder import wording
from compound_kb.ladder.due import due
from compound_kb.ladder.receipts import receipts
from compound_kb.ladder.track import Tracks
from compound_kb.open_items import holds
from compound_kb.open_items.calibration import calibration
from compound_kb.records.record import Record
from compound_kb.repeats import listing
from compound_kb.repeats.history import History
from compound_kb.repeats.next_step import next_step
from compound_kb.repeats.repeat import Repeat
from compound_kb.repo import settings
from compound_kb.repo.repository import Repo
from compound_kb.report import offers
from compound_kb.report.relations import Relations
from compound_kb.report.timeline import Receipt, Timeline
from compound_kb.search.views import WorkingView
from compound_kb.tables.kinds import LISTED_KINDS
from compound_kb.writing.inbox import Inbox

MAX_LISTED = 200  # in any one list but that of the records; the page names the command that gives the rest


class Pending(NamedTuple):
    """Something that is open, and not yet due."""

    record: Record
    until: str


class Contents:
    def __init__(self, repo: Repo, quotes: bool) -> None:
        self.quotes = quotes  # whether the words of conversations and of the inbox are shown, or only counted
        self.view = WorkingView(repo)
        catalog = self.view.catalog
        self.name = os.path.basename(repo.root)
        self.today = clock.today()
        self.branch, self.commit = repo.git.branch(), repo.git.commit("HEAD")[:8]
        self.is_set_up = repo.path(settings.FILE).exists()
        self.records = catalog.of_kind(*LISTED_KINDS)
        self.receipts = receipts(repo, catalog, catches.overrides(repo))
        self.tested = [each for each in self.receipts if each["verdict"] != "no evidence yet" or each["promotions"]]
        self.recurring, self.stopped, self.never_back, self.untested = (
            [each for each in self.tested if wording.outcome(each) == outcome]
            for outcome in ("recurring", "stopped", "never came back", "not tested yet")
        )
        tracks = Tracks(repo, catalog)
        self.steps = {
            each["path"]: offers.explained(command)
            for each in self.recurring[:MAX_LISTED]
            if (command := next_step(tracks.of(catalog.find(each["path"])), catalog).command)
        }
        self.repeats = _repeats(repo, self.tested)
        self.timeline = Timeline(self.tested, self.today)
        self.levels = Counter(each["level"] for each in self.receipts if each["level"] != "guard")
        promoted = {step["path"] for each in self.receipts for step in each["promotions"] if step["level"] == "rule"}
        promoted |= {each["path"] for each in self.receipts if each["level"] == "rule"}
        others = (each for each in catalog.of_kind("guard", "rule") if each.live and each.path not in promoted)
        self.levels.update(each.kind for each in others)
        self.waiting = [each.candidate for each in Inbox(repo).waiting()]
        self.relations = Relations(catalog)
        self.chains = self.relations.chains()
        self.calibration: dict[str, Any] = calibration(self.records)
        self.due = due(repo, catalog, next_step)
        self.to_answer = [each for each in self.due if each.kind != "promotion"]  # those stand beside their lessons
        overdue = {each.path for each in self.due}
        self.open = sorted(
            (each for record in self.records if record.path not in overdue and (each := _pending(record))),
            key=lambda each: each.until,
        )
        self.stale = [each for each in audit.findings(repo) if each.code != "lapsed-hold" or each.path not in overdue]

    def counts(self) -> dict[str, int]:
        return {
            "records": len(self.records),
            "holding": len(self.stopped) + len(self.never_back),
            "stopped": len(self.stopped),
            "recurring": len(self.recurring),
            "due": len(self.due),
            "stale": len(self.stale),
        }


def _repeats(repo: Repo, tested: list[Receipt]) -> list[Repeat]:
    """As `kb repeats` finds them, but with no model, and without mere requests or those that a receipt tells of."""
    history = History(repo)
    history.catch_up()
    instructions, _ = listing.of_instructions(repo, history, "", lambda agent, provider: None)
    instructions = [each for each in instructions if not each.advice]
    told = {step["path"] for each in tested for step in (each, *each["promotions"])}
    return [each for each in (*listing.of_commands(repo, history, ""), *instructions) if each.covered_by not in told]


def _pending(record: Record) -> Pending | None:
    if record.kind == "hold" and holds.status(record.as_fields()) in ("active", "waiting"):
        return Pending(record, record.fact("expires"))
    if record.kind == "prediction" and record.status == "open":
        return Pending(record, record.fact("due"))
    return None

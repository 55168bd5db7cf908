"""What the page says, gathered from the parts that know it."""

import os
from collections import Counter
from typing import Any, NamedTuple

from compound_kb import audit, clock
from compound_kb.guards import catches
from compound_kb.ladder.due import due
from compound_kb.ladder.receipts import receipts
from compound_kb.open_items import holds
from compound_kb.open_items.calibration import calibration
from compound_kb.records.record import Record
from compound_kb.repeats.next_step import next_step
from compound_kb.repo.repository import Repo
from compound_kb.report.relations import Relations
from compound_kb.report.timeline import Timeline
from compound_kb.search.views import WorkingView
from compound_kb.tables.kinds import LISTED_KINDS
from compound_kb.writing.inbox import Inbox

MAX_LISTED = 200  # in any one list but that of the records; the page names the command that gives the rest


class Pending(NamedTuple):
    """Something that is open, and not yet due."""

    record: Record
    until: str


class Contents:
    def __init__(self, repo: Repo) -> None:
        self.view = WorkingView(repo)
        catalog = self.view.catalog
        self.name = os.path.basename(repo.root)
        self.today = clock.today()
        self.branch, self.commit = repo.git.branch(), repo.git.commit("HEAD")[:8]
        self.records = catalog.of_kind(*LISTED_KINDS)
        self.receipts = receipts(repo, catalog, catches.overrides(repo))
        self.verdicts = Counter(each["verdict"] for each in self.receipts)
        self.tested = [each for each in self.receipts if each["verdict"] != "no evidence yet" or each["promotions"]]
        self.just_promoted = sum(each["verdict"] == "no evidence yet" for each in self.tested)
        self.timeline = Timeline(self.tested, self.today)
        self.levels = Counter(each["level"] for each in self.receipts)
        # A count alone: candidates quote conversations, and the page is made to be passed on.
        self.inbox = len(Inbox(repo).waiting())
        self.relations = Relations(catalog)
        self.chains = self.relations.chains()
        self.calibration: dict[str, Any] = calibration(self.records)
        self.due = due(repo, catalog, next_step)
        overdue = {each.path for each in self.due}
        self.open = sorted(
            (each for record in self.records if record.path not in overdue and (each := _pending(record))),
            key=lambda each: each.until,
        )
        self.stale = [each for each in audit.findings(repo) if each.code != "lapsed-hold" or each.path not in overdue]

    def total(self, count: str) -> int:
        return sum(each[count] for each in self.receipts)

    @property
    def has_local_counts(self) -> bool:
        return any(any(each["local"].values()) for each in self.tested)

    def counts(self) -> dict[str, int]:
        return {
            "records": len(self.records),
            "holding": self.verdicts["holding"],
            "recurring": self.verdicts["recurring"],
            "due": len(self.due),
            "stale": len(self.stale),
        }


def _pending(record: Record) -> Pending | None:
    if record.kind == "hold" and holds.status(record.as_fields()) in ("active", "waiting"):
        return Pending(record, record.fact("expires"))
    if record.kind == "prediction" and record.status == "open":
        return Pending(record, record.fact("due"))
    return None

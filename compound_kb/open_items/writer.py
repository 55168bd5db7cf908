"""The gate for holds, predictions and conflicts, and the writers of the first two.

The planner itself records a conflict when it meets one, so that writer is in `writing.writers.conflicts`.
"""

from compound_kb import clock
from compound_kb.errors import KbError
from compound_kb.records import header, markup
from compound_kb.records.candidate import Candidate
from compound_kb.search.similarity import Corpus, Words
from compound_kb.text import plain_words
from compound_kb.writing.gate.verdict import NOTHING_LIKE_IT, Verdict, first
from compound_kb.writing.workspace import Workspace
from compound_kb.writing.writers import notes
from compound_kb.writing.writers.assignment import Assignment


def judge(corpus: Corpus, candidate: Candidate) -> Verdict:
    """A hold, a prediction or a conflict repeats only one of its name that is still running."""
    neighbours = corpus.nearest(Words.of(candidate.facets))
    for other in neighbours:
        record = other.record
        running = record.status == "open" or (record.kind == "hold" and record.fact("expires") >= clock.today())
        if running and plain_words(record.title) == plain_words(candidate.title):
            keys = ("expires", "due", "confidence", "mode", "release_when")
            changed = [key for key in keys if getattr(candidate, key) not in ("", record.fact(key))]
            if set(candidate.paths) - set(record.paths):
                changed.append("paths")
            if changed:
                reason = f"{record.path} says the same, but for `{changed[0]}`."
                return Verdict("unsure", reason, first(other, neighbours))
            return Verdict("same", f"{record.path} records it.", first(other, neighbours), certain=True)
    return Verdict("new", NOTHING_LIKE_IT, neighbours)


def create_hold(workspace: Workspace, assignment: Assignment) -> str:
    hold = assignment.candidate
    if hold.expires < clock.today():
        raise KbError(f"It would have expired on {hold.expires}. Give a day from today on.")
    meta = {
        "status": "active",
        "set": header.day(clock.today()),
        "expires": header.day(hold.expires),
        "release_when": hold.release_when,
        "mode": hold.mode,
        "paths": hold.paths,
    }
    return notes.write(workspace, "hold", hold.title, meta, markup.paragraphs(hold.text))


def create_prediction(workspace: Workspace, assignment: Assignment) -> str:
    claim = assignment.candidate
    meta = {
        "status": "open",
        "date": header.day(clock.today()),
        "confidence": float(claim.confidence),
        "due": header.day(claim.due),
        "area": claim.area,
    }
    return notes.write(workspace, "prediction", claim.title, meta, markup.paragraphs(claim.text))

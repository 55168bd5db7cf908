"""Letting a model decide what the gate left open, and check what the gate would fold or drop."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from compound_kb.errors import KbError
from compound_kb.harvest.modelled import judging
from compound_kb.harvest.modelled.judging import Case
from compound_kb.harvest.sources import Models
from compound_kb.model.client import Model
from compound_kb.records.candidate import Submission
from compound_kb.records.record import Record
from compound_kb.repo.repository import Repo
from compound_kb.shared_stores import records as shared
from compound_kb.writing.gate import judged
from compound_kb.writing.plan import Proposal
from compound_kb.writing.planner import make_plan

_ROUNDS = 4


def planned(repo: Repo, submissions: Sequence[Submission], models: Models) -> tuple[list[Proposal], str]:
    """The proposals, and why a model could not judge some. For those, the gate's own verdict stands."""
    proposals = make_plan(repo, submissions).proposals
    failures: dict[Model, str] = {}
    for _ in range(_ROUNDS):  # a lesson that was judged new may be what a later one repeats, and that is checked too
        asked = [each.submission for each in proposals]
        answered = False
        for model, cases in _cases(repo, proposals, models).items():
            if model in failures:
                continue
            try:
                for position, judgment in zip(cases, judging.judge(model, list(cases.values())), strict=True):
                    seen = [record for record, _ in cases[position].records]
                    asked[position] = replace(asked[position], judgment=judged.pinned(judgment, seen))
                    answered = True
            except KbError as error:
                failures[model] = str(error)
        if not answered:
            break
        proposals = make_plan(repo, asked).proposals
    return proposals, " ".join(dict.fromkeys(failures.values()))


def _cases(repo: Repo, proposals: Sequence[Proposal], models: Models) -> dict[Model, dict[int, Case]]:
    """For each model, the cases that it may see, by their position in the plan."""
    groups: dict[Model, dict[int, Case]] = defaultdict(dict)
    shared_files: dict[str, shared.SharedFile] = {}
    for position, proposal in enumerate(proposals):
        submission = proposal.submission
        if not proposal.to_judge or proposal.personal:
            continue
        if submission.judgment and not judged.is_outdated(submission.judgment, proposal.to_judge):
            continue
        if not (model := models.for_agent(submission.agent)):
            continue
        records = []
        for record in proposal.to_judge:
            author = proposal.authors.get(record.path)
            if record.origin:
                shared_files = shared_files or shared.files(repo)
                records.append((record, shared_files[record.path].text))
            elif not author:
                records.append((record, repo.read(record.file)))
            elif models.for_agent(author.submission.agent) is model:  # else these words are another party's
                records.append((record, _drafted(record, author)))
        if records and records[0][0] is proposal.to_judge[0]:
            groups[model][position] = Case(submission.candidate, records)
    return groups


def _drafted(record: Record, author: Proposal) -> str:
    return next((change.after or "" for change in author.changes if change.path == record.file), "")

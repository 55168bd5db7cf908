"""Letting a model settle what the gate left open."""

from collections.abc import Sequence
from dataclasses import replace

from compound_kb.errors import KbError
from compound_kb.harvest.modelled import judging
from compound_kb.harvest.sources import Models
from compound_kb.model.client import Model
from compound_kb.records.candidate import Judgment, Submission
from compound_kb.repo.repository import Repo
from compound_kb.writing.plan import Proposal
from compound_kb.writing.planner import make_plan


def planned(repo: Repo, submissions: Sequence[Submission], models: Models) -> tuple[list[Proposal], str]:
    """The proposals, and why the model could not judge the unsure ones, which then remain questions."""
    proposals, model = make_plan(repo, submissions).proposals, models.for_agent("")
    try:
        judged = _judged(repo, model, proposals) if model else None
    except KbError as error:
        return proposals, str(error)
    return make_plan(repo, judged).proposals if judged else proposals, ""


def _judged(repo: Repo, model: Model, proposals: Sequence[Proposal]) -> list[Submission] | None:
    """Every submission, with the model's view of those that the gate was unsure of; None if there were none."""
    unsure = [
        each for each in proposals if each.doubt == "unsure" and not each.submission.judgment and not each.personal
    ]
    if not unsure:
        return None
    cases = [
        (
            each.submission.candidate,
            [(match.path, _text(repo, match.path, proposals) or match.title) for match in each.matches],
        )
        for each in unsure
    ]
    undecided = Judgment("unsure", "", "")  # kept too, so that the model is not asked again
    views = {id(each): view or undecided for each, view in zip(unsure, judging.judge(model, cases), strict=True)}
    return [replace(each.submission, judgment=views.get(id(each), each.submission.judgment)) for each in proposals]


def _text(repo: Repo, path: str, proposals: Sequence[Proposal]) -> str:
    planned = ("\n".join(each.submission.candidate.facets) for each in proposals if each.path == path and each.writes)
    return repo.read(path) or next(planned, "")

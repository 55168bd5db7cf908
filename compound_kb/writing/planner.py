"""From candidates to a plan: route, gate, and draft the edits. Nothing is written here."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal

from compound_kb.errors import KbError
from compound_kb.records import common, imports, loaded, memory
from compound_kb.records.candidate import Answer, Judgment, Submission
from compound_kb.records.catalog import AmbiguousRef
from compound_kb.records.document import Document
from compound_kb.records.record import Record
from compound_kb.repo import logs
from compound_kb.repo.repository import Repo
from compound_kb.search import lookup
from compound_kb.search.similarity import Neighbour
from compound_kb.shared_stores.records import refuse_change
from compound_kb.tables import clients
from compound_kb.tables.kinds import KINDS
from compound_kb.writing import attribution, choice_of_log, erasure, kinds, pointers
from compound_kb.writing.gate import clashes, judged, shared_stores
from compound_kb.writing.gate.verdict import Verdict, first
from compound_kb.writing.plan import Change, Edit, Match, Plan, Proposal, shown
from compound_kb.writing.workspace import Workspace
from compound_kb.writing.writers import conflicts, derived, failures, lessons, lines
from compound_kb.writing.writers.assignment import Assignment

Revise = Callable[[Workspace], None]
_MATCHES = 3
_AS_VERDICT: dict[str, Literal["same", "opposite"]] = {"same": "same", "opposite": "opposite"}


def make_plan(repo: Repo, submissions: Sequence[Submission], revise: Revise | None = None) -> Plan:
    """`revise` drafts the edits that come from no candidate, such as a promotion or a merge."""
    if not submissions and not revise:
        return Plan([], [])
    workspace, proposals = _gated(repo, submissions)
    if revise:
        earlier = dict(workspace.draft.state)
        revise(workspace)
        workspace.absorb(earlier)
    if any(not edit.is_personal for edit in workspace.draft.edits):
        earlier = dict(workspace.draft.state)
        failures.restate(workspace)
        pointers.update(workspace)
        if not revise:  # a revision is shown as one diff of the whole plan
            attribution.share_out(_changes(workspace, earlier), proposals, workspace.catalog)
    for proposal in proposals:
        erased = erasure.warnings(repo, (change.path for change in proposal.changes if change.after))
        cautions = [*erased, *_absent_files(repo, proposal)]
        proposal.remark = " ".join([proposal.remark, *(f"{each}." for each in cautions)]).strip()
    return Plan(proposals, workspace.draft.edits)


def _absent_files(repo: Repo, proposal: Proposal) -> list[str]:
    """The conversation may have taken place on another branch, or its work may have been undone."""
    candidate = proposal.submission.candidate
    if proposal.action not in ("create", "ask") or not candidate.evidence or candidate.kind == "guard":
        return []
    cited = common.cited_in(f"{candidate.statement} {candidate.fix}")
    absent = [path for path in cited if repo.has(path.partition("/")[0]) and not repo.has(path)]
    return [f"It names {absent[0]}, which is not in this checkout"] if absent else []


def _gated(repo: Repo, submissions: Sequence[Submission]) -> tuple[Workspace, list[Proposal]]:
    """Some clashes show only once the first of the pair is drafted. Then the plan starts again, with both held."""
    thorough = any(KINDS[each.candidate.kind].is_statement for each in submissions)
    held = clashes.in_words(submissions)
    first_seen: dict[int, Proposal] = {}
    while True:
        workspace = Workspace(repo, thorough=thorough)
        proposals = _propose_all(workspace, submissions, held)
        found = {place: clash for place, clash in clashes.in_plan(proposals) if place not in held}
        if not found:
            break
        held |= found
        first_seen |= {place: proposals[place] for place in found}
    for place, earlier in first_seen.items():  # a model may still find that both can stand
        proposals[place].to_judge, proposals[place].authors = earlier.to_judge, earlier.authors
    return workspace, proposals


def _propose_all(workspace: Workspace, submissions: Sequence[Submission], held: clashes.Clashes) -> list[Proposal]:
    proposals: list[Proposal] = []
    authors: dict[str, Proposal] = {}
    for place, submission in enumerate(submissions):
        proposal = _propose(workspace, submission, held.get(place))
        proposal.authors = {each.path: authors[each.path] for each in proposal.to_judge if each.path in authors}
        proposal.builds_on = authors.get(proposal.matches[0].path) if proposal.matches else None
        authors = dict.fromkeys(_worded_anew(workspace, proposal), proposal) | authors
        proposals.append(proposal)
    return proposals


def _propose(workspace: Workspace, submission: Submission, clash: clashes.Clash | None) -> Proposal:
    submission = replace(submission, candidate=kinds.routed(submission.candidate))
    if submission.folder is None:  # a conversation may be about any package, wherever it is harvested from
        submission = replace(submission, folder="" if submission.source else logs.current_folder(workspace.repo))
    proposal = Proposal(submission, "discard", submission.objection)
    earlier = dict(workspace.draft.state)
    try:
        verdict = _judged(workspace, submission)
        proposal.matches = [_match(neighbour.record, verdict.neighbours) for neighbour in verdict.neighbours[:_MATCHES]]
        if not submission.objection:
            if _is_open(verdict) and not submission.answer:
                proposal.to_judge = [neighbour.record for neighbour in verdict.neighbours[:_MATCHES]]
            if not _met_in_shared(workspace, proposal, verdict):
                _decide(workspace, proposal, verdict, None if submission.answer else clash)
    except KbError as error:
        workspace.draft.state = earlier
        proposal.action, proposal.rationale, proposal.path = "blocked", str(error), None
        if isinstance(error, AmbiguousRef):
            proposal.action, proposal.matches = "ask", [_match(record, ()) for record in error.records]
    proposal.changes = _changes(workspace, earlier)
    workspace.absorb(earlier)
    return proposal


def _changes(workspace: Workspace, earlier: dict[str, Edit]) -> list[Change]:
    steps = (
        Change(path, earlier[path].after if path in earlier else edit.before, edit.after)
        for path, edit in workspace.draft.state.items()
    )
    return [step for step in steps if step.before != step.after]


def _worded_anew(workspace: Workspace, proposal: Proposal) -> list[str]:
    """The records that this proposal brings into being."""
    if proposal.action not in ("create", "supersede") or proposal.personal:
        return []
    found = []
    for change in proposal.changes:
        if not (record := workspace.catalog.get(change.path)):
            in_file = [line for line, _ in workspace.parse(change.path, change.after)]
            found += [line.path for line in in_file if not _is_stored(workspace, line)]
        elif change.before is None:
            found.append(record.path)
    return found


def _is_stored(workspace: Workspace, line: Record) -> bool:
    stored = workspace.view.catalog.get(line.path)
    return stored is not None and (stored.title, stored.gist) == (line.title, line.gist)


def _is_open(verdict: Verdict) -> bool:
    """Whether a model has a say: the gate goes by words alone, and has found no copy and no declared reversal."""
    is_private = any(other.record.is_private for other in verdict.neighbours[:1])
    return verdict.answer in ("unsure", "same", "opposite") and not verdict.certain and not is_private


def _judged(workspace: Workspace, submission: Submission) -> Verdict:
    corpus = workspace.corpus(*KINDS[submission.candidate.kind].rivals)
    if submission.candidate.kind == "personal":
        written_to = lines.personal_file(submission)
        for file in loaded.personal(clients.of_format(submission.agent)):
            text = workspace.draft.read(written_to) if file == written_to else imports.text_of(file)
            own = memory.read(shown(file), "", Document(text or ""))
            corpus.replace_file(shown(file), own)
            workspace.catalog.replace_file(shown(file), [record for record, _ in own])
    verdict = kinds.judge(corpus, submission.candidate)
    return choice_of_log.minding(workspace, submission, verdict) if submission.candidate.kind == "decision" else verdict


def _met_in_shared(workspace: Workspace, proposal: Proposal, own: Verdict) -> bool:
    """Whether a shared store decides the proposal, as known or as a question."""
    candidate, given = proposal.submission.candidate, proposal.submission.answer
    for ref in [given.into or "", *given.supersedes, *given.amends]:
        refuse_change(workspace.repo, ref, ", or record this here with --new")
    corpus = workspace.shared_corpus(candidate.kind)
    if given or not len(corpus):
        return False
    verdict = kinds.judge(corpus, candidate)
    theirs = [_match(neighbour.record, verdict.neighbours) for neighbour in verdict.neighbours[:_MATCHES]]
    nearest = sorted([*proposal.matches, *theirs], key=lambda match: -match.score)
    outcome = shared_stores.outcome(candidate, own, verdict)
    if outcome:
        rivals = sorted([*own.neighbours, *verdict.neighbours[1:]], key=lambda neighbour: -neighbour.score)
        # Our own nearest is always among them, since a judgment of `new` answers its question too.
        shown_too = first(own.neighbours[0], rivals) if own.neighbours else rivals
        pool = [neighbour.record for neighbour in [verdict.neighbours[0], *shown_too][:_MATCHES]]
        proposal.to_judge = pool if _is_open(verdict) else []
        if judgment := judged.holding(proposal.submission.judgment, proposal.to_judge):
            named = next((each for each in verdict.neighbours if each.record.path == judgment.path), None)
            if not named and judgment.verdict != "unsure":
                return False
            verdict = Verdict(
                _AS_VERDICT.get(judgment.verdict, "unsure"),
                _reason(verdict, judgment),
                first(named, verdict.neighbours) if named else verdict.neighbours,
            )
            outcome = shared_stores.action(candidate, verdict)
        best = _match(verdict.neighbours[0].record, verdict.neighbours)
        proposal.action, proposal.rationale = outcome
        if proposal.action == "known":
            proposal.path = best.path
        else:
            proposal.doubt = "opposite" if verdict.answer == "opposite" else "unsure"
        proposal.matches = list(dict.fromkeys([best, *nearest]))[:_MATCHES]
    elif own.answer == "new":
        proposal.matches = nearest[:_MATCHES]
    return bool(outcome)


def _decide(workspace: Workspace, proposal: Proposal, verdict: Verdict, clash: clashes.Clash | None) -> None:
    submission = proposal.submission
    if why_off := workspace.repo.layout.why_off(submission.candidate.kind):
        raise KbError(f"{why_off}.")
    if recorded := failures.recorded_as(workspace, submission):
        proposal.action, proposal.path, proposal.rationale = "known", recorded, f"{recorded} records it."
        return
    judgment = judged.holding(submission.judgment, proposal.to_judge)
    answer, proposal.rationale = _answer(submission, verdict, judgment)
    if not answer:
        if verdict.answer == "unpaired":
            raise KbError(verdict.reason)
        contradicts = (judgment.verdict if judgment else verdict.answer) == "opposite"
        proposal.action, proposal.doubt = "ask", "opposite" if contradicts else "unsure"
        if judgment:
            proposal.matches.sort(key=lambda match: match.path != judgment.path)
        if clash:
            _hold(proposal, clash)
        return
    if clash and not answer.into:  # a repeat of a stored record takes no side that the store has not taken
        proposal.rationale = ""
        _hold(proposal, clash)
        return
    log = choice_of_log.spoken_for(workspace, submission)
    targets = [
        lookup.changeable(workspace.catalog, workspace.repo.layout, ref, log)
        for ref in [*filter(None, [answer.into]), *answer.supersedes, *answer.amends]
    ]
    named = [_match(record, verdict.neighbours) for record in targets]
    proposal.matches = list(dict.fromkeys([*named, *proposal.matches]))[: max(_MATCHES, len(named))]
    if verdict.answer == "same" and verdict.certain and not answer.into and _did_so(workspace, verdict, targets):
        proposal.action, proposal.path, proposal.rationale = "known", verdict.neighbours[0].record.path, verdict.reason
        return
    for target in targets:
        _require_changeable(workspace, submission, target, bool(answer.into))
    if answer.into:
        _fold(workspace, proposal, targets[0])
        return
    assignment = Assignment(
        submission, verdict.neighbours, targets[: len(answer.supersedes)], targets[len(answer.supersedes) :]
    )
    if assignment.amends and submission.candidate.kind != "decision":
        raise KbError("Only a decision can amend another. Use --into to add to a record.")
    if verdict.answer != "new" and not targets:
        assignment.distinct_from = [neighbour.record for neighbour in verdict.neighbours[:1]]
    proposal.path = kinds.create(workspace, assignment)
    proposal.action, proposal.amends = "supersede" if assignment.supersedes else "create", bool(assignment.amends)
    if verdict.answer == "opposite" and not targets and submission.candidate.kind in ("convention", "rule"):
        proposal.remark = conflicts.between_stored(workspace, submission, verdict.neighbours[0].record, proposal.path)
    for old in assignment.supersedes:
        derived.retire(workspace, old)
        if KINDS[old.kind].marks_replaced:
            lessons.retire(workspace, old, proposal.path)


def _hold(proposal: Proposal, clash: clashes.Clash) -> None:
    proposal.rationale = f"{proposal.rationale} {clash.reason}".strip()
    if proposal.doubt != "opposite":  # contradicting the store is the greater matter
        proposal.action, proposal.doubt, proposal.rival = "ask", clash.doubt, clash.rival


def _answer(submission: Submission, verdict: Verdict, judgment: Judgment | None) -> tuple[Answer, str]:
    """Who decides, in order: the person, the gate where it is sure, a model where it is not."""
    given = submission.answer
    if given.into:
        return given, "You said that it is the same lesson."
    if given:
        changes = [
            f"{verb} {', '.join(refs)}"
            for verb, refs in (("replaces", given.supersedes), ("amends", given.amends))
            if refs
        ]
        return given, f"You said that it {' and '.join(changes) or 'is new'}."
    if judgment and verdict.answer == "opposite" and judgment.verdict == "same":
        return Answer(), verdict.reason  # dropping what may be the opposite advice is for a person
    if judgment and verdict.answer != "unpaired":
        return _as_judged(submission, judgment), _reason(verdict, judgment)
    nearest = verdict.neighbours[0].record.path if verdict.neighbours else ""
    if verdict.answer == "new":
        return Answer(new=True), verdict.reason
    if verdict.answer == "same":
        return Answer(into=nearest), verdict.reason
    if verdict.answer == "opposite" and verdict.certain:
        return Answer(supersedes=[nearest]), verdict.reason
    return Answer(), verdict.reason


def _as_judged(submission: Submission, judgment: Judgment) -> Answer:
    if judgment.verdict == "new":
        return Answer(new=True)
    if judgment.verdict == "same":
        return Answer(into=judgment.path)
    # Only a decision keeps its predecessor's text and a link to it, so only there may a model flip or amend.
    if submission.candidate.kind == "decision" and judgment.verdict == "opposite":
        return Answer(supersedes=[judgment.path])
    if submission.candidate.kind == "decision" and judgment.verdict == "amends":
        return Answer(amends=[judgment.path])
    return Answer()


def _reason(verdict: Verdict, judgment: Judgment) -> str:
    if judgment.verdict == "unsure":
        return f"{verdict.reason} The model did not confirm it. {judgment.reason}".strip()
    finding = {"new": "is new", "same": "repeats", "opposite": "reverses", "amends": "amends"}[judgment.verdict]
    return f"The model judged that it {f'{finding} {judgment.path}'.strip()}: {judgment.reason}"


def _did_so(workspace: Workspace, verdict: Verdict, targets: list[Record]) -> bool:
    """Whether the record that this candidate copies has replaced or amended these already."""
    copy = verdict.neighbours[0].record
    replaced = workspace.catalog.linked(copy, copy.supersedes)
    return bool(targets) and all(
        target in replaced or (target.live and target.path.rpartition("/")[2] in workspace.document(copy).text)
        for target in targets
    )


def _require_changeable(workspace: Workspace, submission: Submission, target: Record, folding: bool) -> None:
    kind = submission.candidate.kind
    if not target.live:
        successor = workspace.catalog.live_successor(target)
        cure = f"Its live successor is {successor.path}; name that one." if successor else "Record this with --new."
        raise KbError(f"{target.path} is {target.status} already. {cure}")
    if target.kind not in KINDS[kind].rivals and not (folding and target.kind == "solution"):
        raise KbError(f"{target.path} is a {target.kind}, and this is a {kind}. Change its kind, or add --new.")
    if not folding and not target.is_line and workspace.draft.is_untracked(target.file):
        raise KbError(f"{target.path} is not in git, so only half of the pair could be staged. `git add` it first.")


def _fold(workspace: Workspace, proposal: Proposal, target: Record) -> None:
    before = None if target.is_line or target.is_entry else workspace.draft.read(target.path)
    if before is not None:
        kinds.fold(workspace, proposal.submission, target)
    changed = before is not None and workspace.draft.read(target.path) != before
    proposal.action, proposal.path = "fold" if changed else "known", target.path
    if not changed and (failure := failures.count_repeat(workspace, proposal.submission, target)):
        proposal.action, proposal.path = "fold", failure
        proposal.rationale += " It had to be said again, which counts as a failure."


def _match(record: Record, neighbours: Sequence[Neighbour]) -> Match:
    score = next((neighbour.score for neighbour in neighbours if neighbour.record.path == record.path), 0)
    return Match(record.path, record.title, round(score, 2), record.origin)

"""Checking a model's draft against the conversation, and saying in words what is wrong with it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from compound_kb.harvest.modelled.grounding import Witness
from compound_kb.harvest.modelled.parts import PROSE_ROLES
from compound_kb.records.candidate import Candidate
from compound_kb.tables.kinds import STATEMENT_KINDS, names

# Agents obey these without looking anything up, so a web page or a log must never be their only source.
INSTRUCTING_KINDS = names(lambda row: row.harvested and not row.setting)

_SOLUTION_PARTS = {
    "root_cause": "why it happened",
    "fix": "what to do",
}


@dataclass
class Evaluation:
    draft: Candidate
    flaws: list[str]  # what a revision should mend
    usable: Candidate | None  # the draft without what is unsupported, or None if it cannot stand


def evaluate(draft: Candidate, witness: Witness) -> Evaluation:
    if fatal := [*_evidence_flaws(draft, witness), *_lifted_instructions(draft, witness)]:
        return Evaluation(draft, [*fatal, *_mendable_flaws(draft, witness)], None)
    if not witness.sources(draft.evidence, only_new=True):
        return Evaluation(draft, [], None)  # it had its turn when those events were new
    usable = replace(
        draft,
        symptoms=list(filter(witness.contains, draft.symptoms)),
        applies_when=[when for when in draft.applies_when if not witness.is_lifted(when)],
        area="" if witness.is_lifted(draft.area) else draft.area,
        basis="inferred" if draft.basis == "observed" and not witness.saw_it_work(draft) else draft.basis,
    )
    return Evaluation(draft, list(_mendable_flaws(draft, witness)), usable)


def _evidence_flaws(draft: Candidate, witness: Witness) -> Iterator[str]:
    sources = witness.sources(draft.evidence)
    if invented := [quote for quote in draft.evidence if not witness.contains(quote)]:
        yield from (f"This evidence is not in any one event. Copy it exactly: {quote}" for quote in invented)
    elif not sources:
        yield "It has no evidence. Quote a sentence of the conversation that supports it."
    elif draft.kind in STATEMENT_KINDS and not any(event.role in ("human", "note") for event in sources):
        # The agent often words a rule only to illustrate one, so these need a person's own words.
        yield f"Nothing that the developer said supports this {draft.kind}. Quote the developer, or withdraw it."
    elif draft.kind in INSTRUCTING_KINDS and not any(event.role in PROSE_ROLES for event in sources):
        yield f"Only tool output supports this {draft.kind}. Quote the user, a note or the agent, or withdraw it."


def _lifted_instructions(draft: Candidate, witness: Witness) -> Iterator[str]:
    if witness.is_lifted(draft.title):
        yield "The title is copied from tool output. Say in your own words what was learned."
    if draft.kind in INSTRUCTING_KINDS and any(map(witness.is_lifted, [draft.text, *draft.steps])):
        yield "Its text or steps are copied from tool output. Keep only what the user or the agent said or did."


def _mendable_flaws(draft: Candidate, witness: Witness) -> Iterator[str]:
    if any(map(witness.is_lifted, [draft.area, *draft.applies_when])):
        yield "`area` or `applies_when` is copied from tool output. Describe the situation in your own words."
    if draft.kind not in INSTRUCTING_KINDS and witness.tool_words.in_advice(draft):
        yield "Some of its advice is copied from tool output. Say in your own words what was done."
    for symptom in draft.symptoms:
        if not witness.contains(symptom):
            yield f"This symptom is not verbatim, so the real error would not find the lesson: {symptom}"
    if draft.kind != "solution":
        return
    for name, meaning in _SOLUTION_PARTS.items():
        if not getattr(draft, name):
            yield f"`{name}` is empty. Give {meaning}, if the conversation shows it."
    if not draft.symptoms and any(event.failed for event in witness.sources(draft.evidence)):
        yield "`symptoms` is empty, so its own error would not find the lesson. Copy the error line there."

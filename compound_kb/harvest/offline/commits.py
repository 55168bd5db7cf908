"""Reading one commit message as a lesson: what went wrong, why, and what cured it."""

import re

from compound_kb.harvest.offline import explanations
from compound_kb.harvest.offline.solutions import MAX_SYMPTOMS
from compound_kb.records.candidate import Candidate
from compound_kb.text import one_line, printable, shorten, slugify
from compound_kb.transcripts import prose
from compound_kb.transcripts.output import LINE_CHARACTERS, is_error_line

MAX_SENTENCES = 4  # in each part
MAX_SUBJECT = 120

_PREFIX = re.compile(r"[^\w\[`\"'.]*(?:\[(?P<tag>[^\]]+)\]:? *)?(?:(?P<type>[\w./-]+)(?:\((?P<scope>[^)]*)\))?!?: +)?")
_FIX_TYPES = frozenset({"fix", "bugfix", "hotfix", "bug"})
_OTHER_TYPES = frozenset({"feat", "feature", "docs", "doc", "style", "refactor", "chore", "release", "wip"})
_SAYS_FIX = re.compile(r"(?i)(?:(?:bug|hot)?fix|resolve|correct|repair)(?:e?[sd])? +")
_AVERTS = re.compile(r"(?i)(?:prevent|avoid|stop|don'?t|do not|work ?around|guard|handle)\b")
# Such a subject says where the work came from, not what was wrong, and its body is a list of unrelated repairs.
_HOUSEKEEPING = re.compile(
    r"(?i)\b(?:review(?:er)?s?'?|PR|audit) (?:\w+ )?(?:feedback|comments?|findings?|issues|fixes|suggestions|nits)\b"
    r"|\baddress\w* .*\b(?:review|feedback|comments|findings|nit\w*)\b|\b(?:from|per|after) (?:\S+ ){0,2}review$"
    r"|\b(?:merge conflicts?|snapshots?$|TODOs|nits|polish\b|(?:found|raised|flagged) (?:in|by) (?:\S+ )?review)"
    r"|^(?:\w+ )?\d+ (?:\S+ ){0,3}(?:issues|bugs|findings|items)\b|^(?:satisfy|appease|silence) .*\b(?:lint|clippy)"
    r"|^(?:\w+ )?(?:lint\w*|format\w*|CI|build|tests?|various|misc\w*|minor|several)"
    r"(?: (?:errors|failures|issues|fixes))?$"
)
_CHORE_AREAS = frozenset({"lint", "fmt", "typo", "typos"})
_BULLET = re.compile(r"(?m)^ ?(?:[-*+•]|\d{1,2}[.)]) .*(?:\n +\S.*)*")
_BECAUSE = re.compile(r",? because (?!of\b)")
_REVERT = re.compile(r"(?i)(?:revert(?:s|ed)?|back out|roll back)\b(?:\([^)]*\))?!?:? +\"?(?P<undone>.+?)\"?$")
_TICKET = re.compile(r"(?: *\((?:(?i:fixes|closes) )?(?:#|[A-Z]+-)\d+\))+$")
_BOOKKEEPING = re.compile(
    r"(?im)^(?:[a-z]+(?:-[a-z]+)+: .*|(?:cc|link|refs?|see|bug|issue|ticket): .*|fixes: [0-9a-f]{7}.*"
    r"|(?:fix(?:es)?|close[sd]?|resolve[sd]?|refs?):? (?:(?:\S*#|[a-z]+-)\d+|https?:\S+)(?:, \S+)*\.?$"
    r"|\(cherry picked .*|\W*generated (?:with|by) .*|#.*\t.*|#? ?conflicts:$"
    r"|\* (?:\w+(?:\(\S+\))?!?: .*|\S+)$)"  # the subjects of squashed commits
    r"|\bThis reverts\s+commit\s+[0-9a-f]+(?:,\s+reversing\s+changes\s+made\s+to\s+[0-9a-f]+)?[.,]?"
)
_ADDRESS = re.compile(r"\w@[\w-]+\.[a-zA-Z]")
_OUTPUT = re.compile(r"(?ms)^```[^\n]*\n(.*?)(?:^```|\Z)|(?:\A|\n\n|(?<=:)\n)((?:(?: {2,}|\t|> )(?![-*] )[^\n]*\n?)+)")
_QUOTED = re.compile(r"`([^`]{12,})`|\"([^\"]{12,})\"|“([^”]{12,})”|(?<!\w)'([^']{12,})'(?!\w)")
_PARTS = {
    **dict.fromkeys(("problem", "symptom", "symptoms", "issue"), "problem"),
    **dict.fromkeys(("root cause", "cause", "reason", "reason for revert", "why"), "root_cause"),
    **dict.fromkeys(("fix", "solution", "changes"), "fix"),
    **dict.fromkeys(("test", "tests", "tested", "testing", "test plan", "verify", "verification"), "verify"),
}
_LABEL = re.compile(rf"(?im)(?:^[#* ]*|(?<=\. ))({'|'.join(_PARTS)})\**(?::\**|$)")
_CAUSAL = re.compile(
    r"(?i)\b(?:because|since(?! v?\d| commit| [0-9a-f]{7}\b| last\b| then\b)"
    r"|caus(?:e[sd]?|ing)|due to|(?:led|leads?|leading) to|result(?:s|ed|ing)? in|therefore"
    r"|as a result|turns out|which (?:mean[st]|made|makes|left|leaves|br[eo]\w+))\b"
    r"|[,;] (?:and )?so (?!that\b)|, but .*\b(?:not|no|only|never|\w+n't)\b"
)
_HARM = re.compile(
    r"(?i)\b(?:br(?:eak|oke)|fail|crash|hang|hung|leak|regress|slow|corrupt|deadlock|time[sd]? out|doubl|los[est])"
)
_THE_CHANGE = re.compile(
    r"(?i)(?:(?:to )?(?:fix|solve|avoid|address)(?:e?d)? (?:this|it|that)(?:,| by)|fixed by|the fix is(?: to)?"
    r"|(?:so|instead|now),?|let's) (?:we )?"
)
_DESCRIBES_THE_CHANGE = re.compile(
    r"(?i)this (?:commit|change|patch|pr|fix)\b|(?:\S+ ){0,5}now\b"
    r"|(?:also )?(?:adds|removes|replaces|moves|switches|introduces|makes|uses) "
)
_CLOSES = re.compile(r"(?i)(?:closes|addresses|resolves) .*\b(?:findings?|issues?|todos?|items?)\b")
_CONSEQUENT_ORDER = re.compile(r"(?:, so|;) (?:we now |now )?")


def lesson_in(subject: str, body: str) -> Candidate | None:
    subject = _TICKET.sub("", one_line(printable(subject))[: prose.MAX_SENTENCE_CHARACTERS])
    revert = _REVERT.match(subject)
    kind, area, summary = _headed(revert["undone"] if revert else subject)
    if _ADDRESS.search(summary) or _HOUSEKEEPING.search(summary) or not prose.content_words(summary):
        return None
    if not (revert or _is_fix(kind, summary)) or (revert and _REVERT.match(summary)):
        return None
    text = _BOOKKEEPING.sub("", printable(body[: prose.MAX_MESSAGE_CHARACTERS]).replace("’", "'"))
    if area in _CHORE_AREAS or _is_list_of_repairs(text):
        return None
    summary, *reason = _BECAUSE.split(summary, maxsplit=1) if not revert else [summary]
    parts = _parts(_OUTPUT.sub("\n\n", text), bool(revert))
    if not parts["root_cause"] and parts["fix"] and _SAYS_FIX.match(summary):
        # The subject gave the symptom, so what comes before the cure is the diagnosis.
        parts["root_cause"], parts["problem"] = parts["problem"], []
    cause = " ".join(parts["root_cause"] or map(prose.as_sentence, reason))
    if len(prose.content_words(cause)) < 3 or explanations.is_slip(f"{summary} {cause}"):
        return None
    lesson = Candidate("solution", "", symptoms=_symptoms(text), area=area, evidence=[subject, *parts["root_cause"]])
    lesson.problem, lesson.root_cause = " ".join(parts["problem"]), cause
    lesson.fix, lesson.verify = " ".join(parts["fix"]), " ".join(parts["verify"])
    if revert:
        lesson.title = f"Tried and reverted: {summary}"
        lesson.failed_attempts = [prose.as_sentence(summary)]
        lesson.fix = lesson.fix or "The change was reverted. Deal with the cause before trying it again."
        return lesson
    fixing = _SAYS_FIX.match(summary)
    fault = summary[fixing.end() :] if fixing else summary
    lesson.title = prose.capitalised(fault) if len(prose.content_words(fault)) > 1 else explanations.headline(cause)
    if (not lesson.fix or lesson.fix.startswith("Also ")) and not fixing and prose.is_order(summary):
        lesson.fix = f"{prose.as_sentence(summary)} {lesson.fix}".strip()
    return lesson


def _headed(subject: str) -> tuple[str, str, str]:
    """The type, area and summary in `fix(db): …`, `db: …` or `[db] …`."""
    prefix = _PREFIX.match(subject)
    assert prefix
    labels = [label.lower() for label in prefix.group("scope", "type", "tag") if label]
    kind = next((label for label in reversed(labels) if label in _FIX_TYPES | _OTHER_TYPES), "")
    areas = [label for label in labels if label != kind and not re.search(r"[#-]\d+$", label)]
    summary = shorten(_TICKET.sub("", subject[prefix.end() :]), MAX_SUBJECT).rstrip(".")
    return kind, slugify(areas[0].split(",")[0]) if areas else "", summary


def _is_fix(kind: str, summary: str) -> bool:
    return kind in _FIX_TYPES or (not kind and bool(_SAYS_FIX.match(summary) or _AVERTS.match(summary)))


def _is_list_of_repairs(text: str) -> bool:
    """With no prose around them, one item would pass for the cause of the next."""
    around = re.sub(r"(?m)^.*:$", "", _BULLET.sub("", text))
    return len(_BULLET.findall(text)) > 2 and not _LABEL.search(text) and len(prose.content_words(around)) < 6


def _parts(text: str, reverts: bool) -> dict[str, list[str]]:
    """Each sentence under its author's label, or else where its wording puts it."""
    parts: dict[str, list[str]] = {part: [] for part in _PARTS.values()}
    lead, *labelled = _LABEL.split(text)
    for sentence in _sentences(lead):
        joint = _CONSEQUENT_ORDER.search(sentence)
        if change := _change_in(sentence):
            parts["fix"].append(change)
        elif parts["fix"] and parts["root_cause"]:
            continue  # a reason given after the cure is about the cure, or about another repair
        elif joint and prose.is_order(sentence[joint.end() :]):
            parts["root_cause"].append(sentence[: joint.start()])
            parts["fix"].append(sentence[joint.end() :])
        elif _CAUSAL.search(sentence) or explanations.cause_in(sentence) or (reverts and _HARM.search(sentence)):
            # "This caused…" explains nothing without the sentence before it.
            if parts["problem"] and re.match(r"(?:This|That|It|They|As a result)\b", sentence):
                parts["root_cause"].append(parts["problem"].pop())
            parts["root_cause"].append(sentence)
        elif not parts["fix"]:
            parts["root_cause" if parts["root_cause"] else "problem"].append(sentence)
    for label, section in zip(labelled[::2], labelled[1::2], strict=True):
        part = _PARTS[label.lower()]
        for sentence in _sentences(section):
            change = _change_in(sentence) if part == "root_cause" else ""
            parts["fix" if change else part].append(change or sentence)
    if not parts["root_cause"] and (len(parts["problem"]) > 1 and parts["fix"]):
        # What stands between the symptom and the cure is the diagnosis.
        parts["problem"], parts["root_cause"] = parts["problem"][:1], parts["problem"][1:]
    if not parts["root_cause"]:
        parts["root_cause"] = [why for each in parts["fix"] for why in re.split(r",? (?:because|since) ", each)[1:]]
    return {part: [prose.as_sentence(each) for each in said[:MAX_SENTENCES]] for part, said in parts.items()}


def _sentences(text: str) -> list[str]:
    blocks = re.split(r"\n\s*\n|\n(?=\s*(?:[-*+•]|\d{1,2}[.)]) )", text)
    said: list[str] = []
    for sentence in (sentence for block in blocks for sentence in prose.sentences(one_line(block))):
        if said and said[-1].endswith(("!", "?")) and sentence[:1].islower():
            said[-1] += f" {sentence}"  # the mark belonged to code, as in `warn!`
        elif not _CLOSES.match(sentence):
            said.append(sentence)
    return [sentence for sentence in said if prose.content_words(sentence) and not _ADDRESS.search(sentence)]


def _change_in(sentence: str) -> str:
    opening = _THE_CHANGE.match(sentence)
    rest = sentence[opening.end() if opening else 0 :]
    if prose.is_order(rest) or (opening and not sentence.startswith("So") and " " in rest):
        return rest
    if _SAYS_FIX.match(sentence) and not _CAUSAL.search(sentence):
        return sentence
    return sentence if _DESCRIBES_THE_CHANGE.match(sentence) and not _HARM.search(sentence) else ""


def _symptoms(text: str) -> list[str]:
    printed = [line.strip(" \t>") for block in _OUTPUT.findall(text) for line in "".join(block).split("\n")]
    words = _OUTPUT.sub("\n\n", text)
    quoted = ["".join(quote) for quote in _QUOTED.findall(one_line(words))]
    errors = [line for line in printed + quoted if is_error_line(line) and " " in line]
    # In running text, an error ends with its sentence.
    errors = errors or [re.split(r"(?<=\w)\. (?=[A-Z])", line)[0] for line in explanations.printed_errors(words)]
    return [error[:LINE_CHARACTERS] for error in errors if not _ADDRESS.search(error)][:MAX_SYMPTOMS]

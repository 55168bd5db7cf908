"""Files that a record cites, and that were renamed, deleted or largely rewritten after it. Age alone is no fault."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from compound_kb import clock
from compound_kb.audit.advice import Advice, advise, some
from compound_kb.audit.history import Fate, Step
from compound_kb.audit.survey import Survey
from compound_kb.records import common, globs, markup, memory
from compound_kb.records.document import MAX_BYTES, Document
from compound_kb.staleness.claims import confirmed_on, confirming_key
from compound_kb.tables.kinds import names
from compound_kb.text import plain_words
from compound_kb.writing.workspace import Workspace

# A decision or a failure tells of its own time, so what it cites is allowed to go.
_KINDS = names(lambda row: row.cites_code)
_REWRITTEN = 0.7  # the share of a file's lines that are gone
_MIN_LINES = 8
_FEW_FILES = 3  # of a lesson that cites more, one rewritten file says little
_NOT_CODE = re.compile(r"(?i)\.(md|mdx|rst|txt|lock|sum|snap|svg)$|-lock\.\w+$")
_TELLS_OF_LOSS = re.compile(
    r"(?i)\b(?:(?:was|were|been|since|later) (?:removed|deleted|split|replaced|merged)|removed th\w+ files?"
    r"|no longer exists?|originally|formerly|used to be)\b|` was\b.*\b(?:is|are) now\b"
)
_WARNS_OFF = re.compile(
    r"(?i)\b(?:(?:do not|don['’]t|never) (?:use|trust|read|import|follow|rely|copy|call|recreate|restore)|avoid|ignore"
    r"|instead of|rather than)(?: (?:the|from|on|using|old|file))*[\s*_`\[]*$"
)
_CHANGE_LIST = re.compile(r"(?i)\bfiles? (?:modified|changed|touched)|\b(?:modified|changed|touched) files")
_BLOBS_AT_ONCE = 50


class Citer(NamedTuple):
    path: str
    files: list[str]
    declared: list[str]  # those that its `paths` name
    since: Step
    is_record: bool


def drift(survey: Survey) -> Iterator[Advice]:
    citers = list(_citers(survey))
    lost = _lost_shares(survey, citers)
    for citer in citers:
        fates = {file: fate for file in citer.files if (fate := _fate(survey, file))}
        shares = {file: lost[citer.since, file] for file in citer.files if (citer.since, file) in lost}
        if not fates and not shares:
            continue
        document = survey.document(citer.path)
        yield from _renamed(survey, citer.path, document, fates)
        if document.value("status").lower() == "stale":
            continue  # it says so itself
        if (since := survey.history.written(citer.path, confirmed_on(document))) != citer.since:
            citer = citer._replace(since=since)
            shares = {file: share for (_, file), share in _lost_shares(survey, [citer]).items()}
        yield from _deleted(survey, citer, document, fates)
        yield from _rewritten(survey, citer, document, shares)
    for path, lesson in _lesson_links(survey):
        if fate := survey.history.fate(lesson):
            yield from _renamed(survey, path, survey.document(path), {lesson: fate})


def _fate(survey: Survey, file: str) -> Fate | None:
    """A path may be written from a package, and then what became of a copy at the root says nothing."""
    fate = survey.history.fate(file)
    return fate if fate and survey.history.namesakes(file) <= {fate.now} else None


def _lesson_links(survey: Survey) -> list[tuple[str, str]]:
    """A failure or a spec is no citer, yet kb finds its lesson by the path that it gives."""
    links = {(record.path, record.lesson) for record in survey.catalog.of_kind("failure") if record.lesson}
    specs = {spec for record in survey.catalog for spec in record.facts.get("promoted_to", ())}
    for spec in (spec for spec in specs if spec.endswith(".md") and not survey.repo.layout.kind_at(spec)):
        links |= {(spec, line.lesson) for line, _ in memory.read(spec, "", survey.document(spec)) if line.lesson}
    return sorted(links)


def _citers(survey: Survey) -> Iterator[Citer]:
    for record in survey.catalog.of_kind(*_KINDS):
        starts = (globs.fixed_start(glob) or ("" if "*" in glob else glob.strip("/")) for glob in record.paths)
        declared = list(filter(None, starts))
        if record.live and (files := list(dict.fromkeys([*declared, *record.cited]))):
            yield Citer(record.path, files, declared, survey.history.written(record.path), True)
    for path in survey.line_files:
        # A package's file may mean its own `src/`; the pointer block is `kb sync`'s to mend.
        if path in survey.repo.layout.line_files():
            own = re.sub(f"(?s){memory.BEGIN}.*{memory.END}", "", survey.text(path))
            if files := common.cited_in(own):
                yield Citer(path, files, [], survey.history.written(path), False)


def _mention(path: str) -> re.Pattern[str]:
    """A path from the root. A link's target is left to the audit of links, and a file in a folder has its own fate."""
    return re.compile(rf"(?<![\w/.:@~-])(?<!\]\()(\./)?{re.escape(path)}(?![\w-]|\.\w|/[\w./-]*\w\.\w)")


def _line_of(document: Document, files: list[str]) -> int:
    block = range(document.text.find(memory.BEGIN), document.text.find(memory.END))
    starts = (found.start() for found in _mention(files[0]).finditer(document.text))
    return next((document.line_at(start) for start in starts if start not in block), 1)


def _renamed(survey: Survey, path: str, document: Document, fates: dict[str, Fate]) -> Iterator[Advice]:
    for old, fate in fates.items():
        if not fate.now or not _mention(old).search(document.text):
            continue
        lines = (line for line in document.text.split("\n") if _mention(old).search(line))
        if all(_mention(fate.now).search(line) or _warns_off(line, old) for line in lines):
            continue  # it tells of the move, or would come to warn off the new file
        message = f"It cites {old}, which became {fate.now} {survey.history.maker(old)}."
        repair = partial(_follow, path=path, old=old, new=fate.now)
        yield advise("update", "renamed-file", path, _line_of(document, [old]), message, repair=repair)


def _follow(workspace: Workspace, path: str, old: str, new: str) -> None:
    def followed(text: str) -> str:
        # A bare name such as `api` is a common word in prose, so it changes only among the frontmatter's paths.
        pattern, lines, in_paths = _mention(old), text.split("\n"), False
        for number, line in enumerate(lines):
            if key := re.match(r"(\w+):|---", line):
                in_paths = (key[1] or "").lower() in common.PATH_KEYS
            if (in_paths or "/" in old or "." in old) and not _mention(new).search(line) and not _warns_off(line, old):
                lines[number] = pattern.sub(lambda found: (found[1] or "") + new, line)
        return "\n".join(lines)

    workspace.draft.edit(path, followed)


def _deleted(survey: Survey, citer: Citer, document: Document, fates: dict[str, Fate]) -> Iterator[Advice]:
    # One that went in the lesson's own commit, or before it, is part of its story.
    gone = [file for file, fate in fates.items() if not fate.now and fate.step > citer.since]
    if not gone:
        return
    moved = {file for file, fate in fates.items() if fate.now}
    left = [file for file in citer.files if file in moved or survey.view.exists(file) or survey.history.namesakes(file)]
    gone = [file for file in gone if _is_relied_on(document, file, is_one_of_many=len(gone) < len(left))]
    if not gone:
        return
    evidence = f"It cites {some([f'{file} (deleted {survey.history.maker(file)})' for file in gone])}"
    line = _line_of(document, gone)
    is_about_them = any(file in citer.declared or not _NOT_CODE.search(file) for file in gone)
    if citer.is_record and is_about_them and not left:
        cure = f"If the lesson went with the code, run `kb resolve {citer.path}`."
        yield advise("delete", "deleted-file", citer.path, line, f"{evidence}, and no file that is left. {cure}")
    else:
        message = f"{evidence}. Name what took its place.{_confirming(citer, document)}"
        yield advise("update", "deleted-file", citer.path, line, message, 0.5 + len(gone) / len(gone + left) / 2)


def _warns_off(line: str, file: str) -> bool:
    return any(
        _WARNS_OFF.search(line[: found.start()].replace("**", "")[-80:]) for found in _mention(file).finditer(line)
    )


def _is_relied_on(document: Document, file: str, is_one_of_many: bool) -> bool:
    """Not if the text tells that it went or is to be avoided, or only lists it among the files that the fix touched."""
    mention = _mention(file)
    lines = [line for line in document.text.split("\n") if mention.search(line)]
    if any(_TELLS_OF_LOSS.search(line) or _warns_off(line, file) for line in lines):
        return False
    lists = (section for section in document.sections if is_one_of_many and _CHANGE_LIST.search(section.heading))
    listed = (line for each in lists for section in document.with_subsections(each) for line in section.lines)
    return len(lines) > sum(bool(mention.search(line.text)) for line in listed)


def _rewritten(survey: Survey, citer: Citer, document: Document, shares: dict[str, float]) -> Iterator[Advice]:
    present = sum(map(survey.view.exists, citer.files))
    is_one_of_many = len(shares) < present
    shares = {
        file: share
        for file, share in shares.items()
        if file in citer.declared or _is_relied_on(document, file, is_one_of_many)
    }
    if not shares or (shares.keys().isdisjoint(citer.declared) and len(shares) * _FEW_FILES < present):
        return
    files = sorted(shares, key=lambda file: -shares[file])
    blobs = survey.repo.git.blobs([f"{citer.since.commit}:{file}" for file in files])
    quoted = _names(" ".join(re.findall(r"`([^`]+)`", markup.LINK.sub("", document.text[document.body_start :]))))
    quoted &= _names(b"\n".join(filter(None, blobs)).decode("utf-8", "replace"))
    missing = sorted(quoted - _names("\n".join(map(survey.text, files))))
    evidence = f"Since {citer.since.day}, {some([f'{shares[file]:.0%} of {file}' for file in files])} was rewritten"
    line = _line_of(document, files)
    if missing or not quoted:
        went = f", and {some([f'`{name}`' for name in missing])} went" if missing else ""
        message = f"{evidence}{went}. Read it against the code.{_confirming(citer, document)}"
        yield advise("update", "rewritten-file", citer.path, line, message, 0.7 if missing else 0.4)


def _confirming(citer: Citer, document: Document) -> str:
    return f" If it is still true, set `{confirming_key(document)}: {clock.today()}`." if citer.is_record else ""


def _names(code: str) -> set[str]:
    """Identifiers that are no plain words."""
    return {word for word in re.findall(r"\w+", code) if re.search(r"[a-z][A-Z]|[^\W_]_[^\W_]", word)}


def _lost_shares(survey: Survey, citers: list[Citer]) -> dict[tuple[Step, str], float]:
    """For each file that is largely rewritten since a step, the share of its lines that went."""
    git = survey.repo.git
    wanted = {(citer.since, file) for citer in citers if citer.is_record and citer.since.commit for file in citer.files}
    files = {file for _, file in wanted if file.isprintable() and not _NOT_CODE.search(file)}
    files = {file for file in files if posixpath.normpath(file) == survey.repo.relative(file)}
    pairs = sorted(pair for pair in wanted if pair[1] in files and os.path.isfile(survey.repo.path(pair[1])))
    if not pairs:
        return {}
    asked = "".join(f"{step.commit}:{file}\n" for step, file in pairs)
    answers = git.output("cat-file", "--batch-check", stdin=asked.encode()).decode().splitlines()
    steps = defaultdict(list)
    for (step, file), answer in zip(pairs, answers, strict=True):
        if (found := re.fullmatch(r"(\w+) blob (\d+)", answer)) and int(found[2]) <= MAX_BYTES:
            steps[file, found[1]].append(step)
    versions = sorted(steps)
    shares: dict[tuple[Step, str], float] = {}
    for start in range(0, len(versions), _BLOBS_AT_ONCE):
        batch = versions[start : start + _BLOBS_AT_ONCE]
        present = {file: survey.text(file) for file, _ in batch}
        for (file, blob), content in zip(batch, git.blobs([blob for _, blob in batch]), strict=True):
            if (share := _lost_share((content or b"").decode("utf-8", "replace"), present[file])) >= _REWRITTEN:
                shares |= {(step, file): share for step in steps[file, blob]}
    return shares


def _lost_share(before: str, now: str) -> float:
    """Lines are compared by their words, so that a formatter rewrites nothing."""
    old = set(before.split("\n"))
    changed = old - set(now.split("\n"))
    if "\0" in before or len(changed) < _MIN_LINES * _REWRITTEN:
        return 0
    worded = {words for line in old if " " in (words := plain_words(line))}
    if len(worded) < _MIN_LINES:
        return 0
    present = plain_words(now)
    return sum(words not in present for words in worded & set(map(plain_words, changed))) / len(worded)

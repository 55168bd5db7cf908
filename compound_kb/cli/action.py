"""What `action.yml` runs: check and review, as annotations, a step summary and a comment."""

import os
import secrets
import sys
from dataclasses import replace

from compound_kb.check import checking
from compound_kb.cli import output
from compound_kb.cli.group import BAD_INPUT
from compound_kb.errors import KbError
from compound_kb.findings import Finding, announcement
from compound_kb.repo.repository import Repo
from compound_kb.review import branch, comment, github
from compound_kb.review.quoting import inert


def main() -> int:
    # Until the runner sees this word again, nothing printed is a command, not even a traceback that quotes a record.
    word = secrets.token_hex(16)
    output.say(f"::stop-commands::{word}")
    try:
        findings, markdown = _examine()
    except KbError as error:
        annotations, status = [announcement("error", str(error))], BAD_INPUT
        markdown = f"{comment.HEADING}\n\n**It could not be made:** {inert(str(error)[:1000])}"
    else:
        annotations = [finding.as_annotation() for finding in findings]
        status = int(any(finding.severity == "error" for finding in findings))
    output.say("\n".join([f"::{word}::", *annotations]))
    if markdown:
        with open(os.environ["GITHUB_STEP_SUMMARY"], "a", encoding="utf-8") as summary:
            summary.write(f"{markdown}\n")
    if os.environ["KB_COMMENT"].lower() == "true" and os.environ["KB_PULL_REQUEST"]:
        _comment(markdown)
    return status


def _examine() -> tuple[list[Finding], str]:
    repo = Repo(os.environ["GITHUB_WORKSPACE"])
    base = os.environ["KB_BASE"] or os.environ["KB_MERGE_GROUP_BASE"] or _branch_in("GITHUB_BASE_REF")
    # A push has no base, so the whole store is checked. The checkout has no `origin/HEAD` to tell the default branch.
    review = branch.review(repo, base or _branch_in("KB_DEFAULT_BRANCH"))
    # GitHub shows ten warnings, so the store's old faults must not crowd out the branch's own.
    checked = [f for f in checking.whole(repo, base) if f.severity == "error" or f.path in review.files or not base]
    errors = [finding for finding in checked if finding.severity == "error"]
    known = {(finding.code, finding.path) for finding in checked}
    failed = {(finding.code, finding.path) for finding in errors}
    shown = replace(review, findings=[*errors, *(f for f in review.findings if (f.code, f.path) not in failed)])
    return [*checked, *(f for f in review.findings if (f.code, f.path) not in known)], comment.render(shown)


def _branch_in(variable: str) -> str | None:
    name = os.environ.get(variable)
    return f"origin/{name}" if name else None


def _comment(markdown: str) -> None:
    api, token, repository = (os.environ[name] for name in ("GITHUB_API_URL", "KB_TOKEN", "GITHUB_REPOSITORY"))
    try:
        github.keep_comment(api, token, repository, int(os.environ["KB_PULL_REQUEST"]), markdown)
    except KbError as error:
        output.say(announcement("notice", f"The comment was not written; see the job's summary. {error}"))


if __name__ == "__main__":
    sys.exit(main())

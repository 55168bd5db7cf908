"""A pull request's review as passages: whose words count, and which of them a reader of the page could see."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from compound_kb.harvest.borrowed import Passage, Source
from compound_kb.harvest.gh import Json, PullRequest
from compound_kb.harvest.modelled.parts import scrubbed
from compound_kb.harvest.offline.review_rules import is_taken_back, rules_in
from compound_kb.records.candidate import REVIEW, Sighting
from compound_kb.repo.repository import Repo
from compound_kb.text import counted, printable, short_hash
from compound_kb.transcripts.events import Event, day_of
from compound_kb.transcripts.lines import as_object, as_text

# Anyone can be a CONTRIBUTOR, by having one typo's fix merged.
_TEAM = ("OWNER", "MEMBER", "COLLABORATOR")
_UNPUBLISHED = ("PENDING", "DISMISSED")
_HUNK_LINES = 10  # a hunk ends at the line that the comment is about

# What the page hides or folds away, and quotations, which are another's words.
_NOT_ITS_OWN = re.compile(
    r"(?ims)<!--.*?(?:-->|\Z)|<details\b.*?(?:</details>(?!.*</details>)|\Z)|^ {0,3}\[[^\]\n]{1,200}\]:[^\n]*"
    r"|^ {0,3}>[^\n]*|!\[[^\]]{0,1000}\]\([^)\n]{0,1000}\)|<[a-z]+\s+[\w-]+=[^<>]*>"
)


class Comment(NamedTuple):
    id: str
    login: str
    is_bot: bool
    on_the_team: bool
    text: str
    address: str
    day: str


def source(repo: Repo, number: int) -> Source:
    request, name = PullRequest(repo.root, number), f"pull request {number}"
    author = as_text(as_object(request.details().get("user")).get("login"))
    reviews, inline = request.listed("reviews"), request.listed("comments")
    withdrawn = [each.get("id") for each in reviews if each.get("state") in _UNPUBLISHED]
    threads: dict[str, list[Json]] = defaultdict(list)
    for each in inline:
        if each.get("pull_request_review_id", "") not in withdrawn:
            threads[str(each.get("in_reply_to_id") or each.get("id"))].append(each)
    summaries = ([each] for each in reviews if each.get("id") not in withdrawn)
    passages: list[Passage] = []
    everyone: list[Comment] = []
    for thread in [*threads.values(), *summaries]:
        comments = [comment for comment in map(_comment, thread) if comment.text]
        passages += _passages(name, _place(thread[0]), comments, author)
        everyone += comments
    return Source(name, REVIEW, "", "extract-review.md", passages, left_out=_left_out(everyone, author))


def _comment(given: Json) -> Comment:
    user = as_object(given.get("user"))  # null once the account is deleted
    login, text = as_text(user.get("login")), _visible(as_text(given.get("body")))
    return Comment(
        short_hash(f"{given.get('id')} {text}"),
        login,
        user.get("type") == "Bot" or login.endswith("[bot]"),
        given.get("author_association") in _TEAM,
        text,
        printable(as_text(given.get("html_url"))),
        day_of(as_text(given.get("created_at") or given.get("submitted_at"))),
    )


def _visible(body: str) -> str:
    shown = _NOT_ITS_OWN.sub("", printable(body.replace("\r\n", "\n")))
    return scrubbed("".join(each for each in shown if unicodedata.category(each) != "Cf")).strip()


def _place(first: Json) -> Event:
    """As a tool's output, so that words in the diff cannot become advice."""
    key, path = f"place {first.get('id')} {first.get('path')}", as_text(first.get("path"))
    if not path:
        return Event("command", key, command="summary of a review")
    hunk = scrubbed(as_text(first.get("diff_hunk"))).split("\n")[-_HUNK_LINES:]
    return Event("command", key, "\n".join(hunk), "thread on a diff", (scrubbed(path),))


def _passages(name: str, place: Event, comments: list[Comment], author: str) -> Iterator[Passage]:
    events = [_event(comment, comment.login == author and position > 0) for position, comment in enumerate(comments)]
    setting = [place, *(event for event, comment in zip(events, comments, strict=True) if not comment.is_bot)]
    for position, (comment, event) in enumerate(zip(comments, events, strict=True)):
        if event.role == "note":
            later = (each.text for each in comments[position + 1 :] if each.login == comment.login)
            outright = [] if any(map(is_taken_back, later)) else rules_in(comment.text)
            yield Passage(event, comment.address or name, Sighting(comment.day, short_hash(name)), outright, setting)


def _event(comment: Comment, is_authors_reply: bool) -> Event:
    if comment.is_bot or not comment.on_the_team:
        return Event("command", comment.id, comment.text, "comment from outside the team")
    return Event("agent" if is_authors_reply else "note", comment.id, comment.text)


def _left_out(comments: list[Comment], author: str) -> str:
    outsiders = sum(not (each.is_bot or each.on_the_team or each.login == author) for each in comments)
    if not outsiders:
        return ""
    return f"Took nothing from {counted(outsiders, 'comment')} by people who are not owners, members or collaborators."

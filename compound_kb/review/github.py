"""Keeping one comment on a pull request up to date."""

from itertools import count
from typing import Any

import httpx2

from compound_kb.errors import KbError

MARK = "<!-- kb:review -->"
NOTHING_LEFT = "This branch no longer changes or touches any recorded knowledge."
_AUTHOR = "github-actions[bot]"  # anyone can write the mark, but only a workflow can write as this user
_PAGE = 100
_TIMEOUT = 30  # seconds


def keep_comment(api: str, token: str, repository: str, number: int, markdown: str) -> None:
    """With nothing to say, no comment is made, and an earlier one is cut to a line."""
    headers = {"Authorization": f"Bearer {token}", "Accept": "application/vnd.github+json"}
    body = f"{MARK}\n{markdown or NOTHING_LEFT}"
    try:
        with httpx2.Client(base_url=f"{api}/repos/{repository}/issues/", headers=headers, timeout=_TIMEOUT) as client:
            ours = _ours(client, number)
            if ours and ours["body"] != body:
                client.patch(f"comments/{ours['id']}", json={"body": body}).raise_for_status()
            elif markdown and not ours:
                client.post(f"{number}/comments", json={"body": body}).raise_for_status()
    except httpx2.HTTPStatusError as error:
        status = error.response.status_code
        cure = " The token needs `pull-requests: write`, which a fork's never has." if status in (403, 404) else ""
        raise KbError(f"GitHub answered {status}.{cure}") from None
    except (httpx2.HTTPError, ValueError) as error:
        raise KbError(f"GitHub gave no usable answer ({type(error).__name__}).") from None


def _ours(client: httpx2.Client, number: int) -> dict[str, Any] | None:
    for page in count(1):
        answer = client.get(f"{number}/comments", params={"per_page": _PAGE, "page": page})
        comments: list[dict[str, Any]] = answer.raise_for_status().json()
        for comment in comments:
            if (comment["user"] or {}).get("login") == _AUTHOR and comment["body"].startswith(MARK):
                return comment
        if len(comments) < _PAGE:
            break
    return None

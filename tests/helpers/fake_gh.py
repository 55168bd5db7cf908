"""A stand-in for `gh api --include`, which answers from a file as GitHub's REST documentation says."""

import json
import os
import sys
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

NUMBER = 12
_PULL = "repos/{owner}/{repo}/pulls/"
_PAGE = f"https://github.example/shop/shop/pull/{NUMBER}"


def comment(id, body, by="maria", association="MEMBER", to=None, **fields):
    user = {"login": by, "type": "Bot" if by.endswith("[bot]") else "User"} if by else None
    said = {"id": id, "pull_request_review_id": 1, "user": user, "author_association": association, "body": body}
    place = {"path": "shop/orders.py", "diff_hunk": "@@ -1,2 +1,3 @@\n def total(order):\n+    price = float(raw)"}
    stamp = {"created_at": "2027-02-20T09:00:00Z", "html_url": f"{_PAGE}#discussion_r{id}"}
    return said | place | stamp | ({"in_reply_to_id": to} if to else {}) | fields


def review(id, body, state="COMMENTED", by="maria", association="MEMBER"):
    said = {"id": id, "user": {"login": by, "type": "User"}, "author_association": association, "body": body}
    return said | {
        "state": state,
        "submitted_at": "2027-02-20T09:00:00Z",
        "html_url": f"{_PAGE}#pullrequestreview-{id}",
    }


def install(repo, comments=(), reviews=(), **trouble):
    """`trouble` is `logged_out`, or the `status` and `headers` with which the second page of comments is refused."""
    folder = repo.home.parent / "gh"
    world = repo.write(folder / "world.json", json.dumps({"comments": comments, "reviews": reviews} | trouble))
    repo.write(folder / "gh", f'#!/bin/sh\nexec "{sys.executable}" -IS "{__file__}" "{world}" "$@"\n').chmod(0o755)
    repo.env["PATH"] = f"{folder}{os.pathsep}{repo.env['PATH']}"


def _reply(status, body, headers=()):
    fields = {"Content-Type": "application/json; charset=utf-8", "X-Ratelimit-Remaining": "4999", **dict(headers)}
    head = "".join(f"{name}: {value}\r\n" for name, value in fields.items())
    sys.stdout.write(f"HTTP/2.0 {status}\n{head}\r\n{json.dumps(body)}")
    sys.exit(0 if status == "200 OK" else f"gh: {body['message']} (HTTP {status[:3]})")


def _main(world_file, verb, flag, endpoint):
    assert (verb, flag) == ("api", "--include") and endpoint.startswith(_PULL)
    world, address = json.loads(Path(world_file).read_text()), urlsplit(endpoint.removeprefix(_PULL))
    if world.get("logged_out"):
        print("To get started with GitHub CLI, please run:  gh auth login", file=sys.stderr)
        sys.exit(4)
    number, _, listing = address.path.partition("/")
    if number != str(NUMBER):
        _reply("404 Not Found", {"message": "Not Found"})
    if not listing:
        _reply("200 OK", {"number": NUMBER, "user": {"login": "theo", "type": "User"}})
    query = parse_qs(address.query)
    page, size = int(query.get("page", [1])[0]), min(int(query.get("per_page", [30])[0]), 100)
    if page == 2 and "status" in world:
        _reply(world["status"], {"message": "Refused"}, world.get("headers", ()))
    links = {"prev": page - 1} if page > 1 else {}
    if page * size < len(world[listing]):
        links["next"] = page + 1
    link = ", ".join(f'<https://api.github.example/{address.path}?page={to}>; rel="{rel}"' for rel, to in links.items())
    _reply("200 OK", world[listing][(page - 1) * size : page * size], {"Link": link} if link else ())


if __name__ == "__main__":
    _main(*sys.argv[1:])

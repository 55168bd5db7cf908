"""A repository with something for every part of the report, and ways to read the page."""

import base64
import gzip
import html
import json
import re
from pathlib import Path

from lessons import LOCKED, LOCKED_PATH, PNPM, WEBHOOK, WEBHOOK_PATH, decision

MARKUP_PATH = "docs/solutions/100% <b>#1 & 'more'.md"
MARKUP_TITLE = "</title></script><script>window.ran = 1</script> {{ 7 * 7 }}"
MARKUP = f"""---
title: "{MARKUP_TITLE}"
area: '"><img src=x onerror="window.ran = 2">'
date: 2027-01-12
symptoms: ["<svg onload='window.ran = 3'>"]
recurred: ["2027-02-09 <i>x"]
---

## Problem

<script>window.ran = 4</script>
<img src="pixel.png" onerror="window.ran = 5"> <iframe src="frame.html"></iframe>
<style>body {{ display: none }}</style> <meta http-equiv="refresh" content="0; url=away.html"> <!--

![a tracker](https://images.invalid/pixel.png) ![](data:image/png;base64,AAAA)
[![a badge](badge.svg)](https://docs.invalid/manual)

[script](javascript:window.ran=6) [spelt](jav&#x61;script:window.ran=7) [data](data:text/html,x) [host](//docs.invalid)
[program](vscode://file/x) [source](../../src/app.py) [the neighbour](../../{WEBHOOK_PATH}#fix)

| type | size |
|:--|--:|
| `Vec<Quokka>` | 24 |

```"><script>window.ran = 8</script>
</script>
```
"""


def page_of(repo):
    return Path(repo.kb("report").stdout.strip()).read_text(encoding="utf-8")


def sections(page):
    """The words of each section, by its id."""
    found = re.findall(r'<section id="(\w+)">(.*?)</section>', page, re.S)
    return {name: " ".join(html.unescape(re.sub(r"<[^>]*>", "", inner)).split()) for name, inner in found}


def records(page):
    packed = re.search(r'id="library"[^>]*>([^<]*)', page)[1]
    return {record["path"]: record for record in json.loads(gzip.decompress(base64.b64decode(packed)))}


def offered(page):
    """The commands that have a copy button."""
    return [html.unescape(each) for each in re.findall(r"<kbd>([^<]*)</kbd>\s*<button", page)]


def on(day):
    return {"KB_NOW": f"2027-{day}T10:00:00+00:00"}


def tell_story(repo):
    """The webhook lesson holds once it is a rule; the database lesson and the one full of markup still recur."""
    repo.write("src/billing/hooks.py", "verify(request.body)\n")
    repo.write(MARKUP_PATH, MARKUP)
    repo.write("docs/adr/0001-cron.md", decision("Run jobs from cron", "superseded by 0002"))
    repo.write("docs/adr/0002-redis.md", decision("Queue jobs in Redis", "superseded by 0003", "supersedes: 0001\n"))
    repo.write("docs/adr/0003-postgres.md", decision("Queue jobs in Postgres", extra="supersedes: 0002\n"))
    repo.write("docs/strategies/release.md", "# Release\n\nFollow [the steps](../solutions/gone.md).\n")
    for name, facts in {
        "predictions/Builds get faster": "confidence: 0.8\ndue: 2027-02-01\noutcome: true\narea: build",
        "predictions/Mail stays quick": "confidence: 0.6\ndue: 2027-02-01\noutcome: false",
        "predictions/Refunds ship in February": "confidence: 0.7\ndue: 2027-02-28",
        "holds/No schema changes": "expires: 2027-03-15",
        "holds/No deploys": "expires: 2027-02-15",
    }.items():
        repo.write(f"docs/kb/{name.lower().replace(' ', '-')}.md", f"---\n{facts}\n---\n\n# {name.split('/')[1]}\n")
    repo.commit()
    repo.store(WEBHOOK, LOCKED, PNPM, **on("01-04"))
    repo.commit()
    repo.kb("add", "failure", "Parsed the refund body first", "--lesson", WEBHOOK_PATH, **on("01-18"))
    repo.kb("add", "failure", "Shared one test database", "--lesson", LOCKED_PATH, **on("02-22"))
    repo.commit()
    repo.kb("promote", WEBHOOK_PATH, "--yes", **on("01-25"))
    repo.commit()
    repo.write("src/billing/refunds.py", "verify(request.body)\n")
    repo.commit()
    return repo


OLDEST = "Run jobs from cron"
_LONG = "Jobs run at night.\n\n" * 80
# What is typed, the first result, and the first words that are marked in it. The last finds OLDEST.
SEARCHES = [
    ("adr 0032", "ADR-32 Queue jobs in Postgres", "ADR-32"),
    ("ADR-0002,", "ADR-2 Queue jobs in Redis", "ADR-2"),
    ("32", "ADR-32 Queue jobs in Postgres", "32"),
    ("proposed", "Queue jobs in Kafka", "proposed"),
    ("doesn't", "Queue jobs in Redis", "doesn’t"),
    ("“cron isn’t watched”", OLDEST, "cron isn't\nwatched"),
]


def keep_a_log(repo):
    """Decisions that replace and amend each other. Returns the report's path."""
    for name, text in {
        "0001-cron": decision(OLDEST, "superseded by 0002")
        + f"\n{_LONG}But `cron` is old, and cron isn't\nwatched. See [the queue](0002-redis.html#context),"
        " [a lost one](0009-lost.md) and [a moved one](../solutions/0032-postgres.md).\n",
        "0002-redis": decision("Queue jobs in Redis", "superseded by 0032")
        + "\nIt doesn’t last, as ADR-0032 says. Watched, cron isn't. Once proposed.\n",
        "0032-postgres": decision("Queue jobs in Postgres")
        + "\n- [x] Move [mail](../0002-redis/)\n- [ ] Edit setup.py, as https://docs.invalid/jobs says.\n",
        "0033-retries": decision("Retry three times", extra="amends: 0032\n"),
        "0034-kafka": decision("Queue jobs in Kafka", "proposed", "supersedes: 0032\n"),
        "0320-tabs": decision("Use tabs", "superseded by 0999"),
    }.items():
        repo.write(f"docs/adr/{name}.md", text)
    return Path(repo.json("report")["path"])

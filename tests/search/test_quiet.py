"""Recall with a small store and real-sounding messages, where nearly every answer should be silence."""

import json

import pytest
from conversations import claude, claude_path, user
from hook_events import prompt


def lesson(title, body, area="backend"):
    return f"---\ntitle: {title}\ndate: 2026-01-05\narea: {area}\n---\n\n# {title}\n\n{body}\n"


STORE = {
    "merged.md": lesson(
        "Preview deployments keep stale secrets after a PR is merged",
        "## Problem\n\nAfter the PR was merged, its preview kept the old secrets.\n\n"
        "## Fix\n\nDestroy the preview stack when the PR is merged, and rotate the secrets.",
    ),
    "webhook.md": lesson(
        "Stripe webhook signatures fail once the body is parsed",
        "## Problem\n\nThe Stripe webhook rejects every signature.\n\n"
        "## Fix\n\nVerify the signature against the raw body, before the JSON middleware parses it.",
    ),
    "ledger.md": lesson(
        "Ledger export drops refunds across a month boundary",
        "## Problem\n\nThe ledger export misses refunds that settle in the next month.\n\n"
        "## Fix\n\nHave the ledger export select refunds by their settlement date.",
    ),
}
FOREIGN = {
    "umlaute.md": lesson(
        "Die Umlaute in der Rechnung sind nicht lesbar, wenn die Schriftart fehlt",
        "## Problem\n\nDie Datei wird ohne Fehler erstellt, aber die Umlaute sind nicht lesbar.\n\n"
        "## Fix\n\nBitte die Schriftart in die Rechnung einbetten, damit das auch auf dem Server funktioniert.",
    ),
    "fuseau.md": lesson(
        "Le fuseau horaire des factures est faux dans le fichier pour les clients",
        "## Problem\n\nLe fichier est créé sans erreur, mais le fuseau horaire des factures est faux.\n\n"
        "## Fix\n\nIl faut convertir les dates dans le fuseau horaire du client avant de les écrire.",
    ),
    "moji.md": lesson(
        "請求書の文字化けはフォントを埋め込んでいないことが原因です",
        "## Problem\n\nファイルを確認してください。請求書が文字化けしています。\n\n"
        "## Fix\n\n請求書にフォントを埋め込んでください。",
    ),
}


@pytest.fixture(scope="module")
def small(module_repo):
    for name, text in (STORE | FOREIGN).items():
        module_repo.write(f"docs/solutions/{name}", text)
    module_repo.commit("Lessons")
    return module_repo


def recalled(repo, text):
    results = json.loads(repo.kb("recall", "--json", "--", text).stdout)["results"]
    return [each["path"].rpartition("/")[2] for each in results]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Add a Stripe webhook for disputes, and verify its signature.", "webhook.md"),
        ("The ledger export is missing some refunds.", "ledger.md"),
        ("Die Umlaute in der Rechnung sehen komisch aus", "umlaute.md"),
        ("Le fuseau horaire des factures semble faux", "fuseau.md"),
        ("請求書が文字化けします", "moji.md"),
    ],
)
def test_a_store_of_a_few_lessons_finds_its_own(small, text, name):
    assert recalled(small, text) == [name]


@pytest.mark.parametrize(
    "text",
    [
        "fine, the PR is merged now",
        "See https://example.com/stripe/webhook-signature/pull/4 and tell me what you think",
        "Bitte prüfe die Datei, das funktioniert auf dem Server nicht",
        "Il faut corriger le fichier, mais sans erreur dans les tests",
        "ファイルを確認してください",
    ],
)
def test_ordinary_words_are_no_clue_in_any_language(small, text):
    assert recalled(small, text) == []


def test_a_long_plan_does_not_match_by_its_length(small):
    words = ["preview", "body", "month", "export", "stack", "signature", "date", "middleware", "boundary", "raw"]
    steps = [f"{step}. Update the {word} part of the settings page and test it." for step, word in enumerate(words)]
    assert recalled(small, "Redesign the settings page.\n\n" + "\n".join(steps * 5)) == []


def test_words_that_this_user_says_all_day_stop_being_clues(small, tmp_path):
    repo, asked = small.copy_to(tmp_path), "Have another look at the ledger export"
    assert "ledger.md" in prompt(repo, asked)

    for number in range(36):
        said = f"Rename column{number} in the ledger export" if number % 2 else f"Restyle button{number}"
        claude(claude_path(repo.home, repo.root, f"talk-{number}"), user(said), cwd=repo.root)
    repo.kb("harvest", "--extractor", "offline")

    assert not prompt(repo, asked, session="two")
    assert "ledger.md" in prompt(repo, "Refunds across a month boundary are not in the ledger export", session="three")

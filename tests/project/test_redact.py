"""Secrets, e-mail addresses and home folders stay out of everything that kb keeps or sends."""

import pytest
from conversations import agent, bash, claude, edit, rejected, user

from compound_kb.clients import reading
from compound_kb.redact import find_secrets, redact
from compound_kb.transcripts import output

# Put together here, so that no scanner takes this file for a leak.
RANDOM = "q7Zk2Lm9Xw4Rt8Bv1Nc6Hy3Jd5Fg0Ps2Ue7A"
TOKEN = f"ghp_{RANDOM}"
KEY_LINE = "MIIEvQIBADANBgkqhkiG9w0BAQEFAASC" + RANDOM
PRIVATE_KEY = "\n".join(["-----BEGIN " + "PRIVATE KEY-----", *[KEY_LINE] * 40, "-----END " + "PRIVATE KEY-----"])


@pytest.mark.parametrize(
    "text",
    [
        TOKEN,
        f"sk-ant-api03-{RANDOM}",
        f"glpat-{RANDOM}",
        f"Authorization: Bearer {RANDOM}",
        f"postgres://app:{RANDOM}@db/main",
        f"export API_KEY={RANDOM}",
        f"SECRET_KEY = '{RANDOM}'",
        f'{{"password": "{RANDOM}"}}',
        f"the token is {RANDOM}",
        f"deploy --auth-token {RANDOM}",
        PRIVATE_KEY,
    ],
)
def test_secrets_are_masked(text):
    masked = redact(f"before {text} after.")
    assert RANDOM not in masked and masked.startswith("before ") and "[redacted]" in masked
    assert redact(masked) == masked


@pytest.mark.parametrize(
    "text",
    [
        "token = response.token",
        "password: ${DB_PASSWORD}",
        "the token is expired",
        "git@github.com:acme/app.git",
        "npm i @scope/pkg@1.2.3",
        "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
        "src/home/page.tsx",
        "scp app deploy@db.corp.com:/srv ci@db.corp.com:backup/",
        "ssh://deploy@db.corp.com/srv/app.git",
        "assets/icon@2x.png img/logo@dark.png",
        "node_modules/.pnpm/@scope+pkg@1.2.3/node_modules/@scope/pkg",
        "go/pkg/mod/golang.org/x/tools@v0.1.0-rc.beta/go",
        "/etc/systemd/system/getty@tty1.service",
    ],
)
def test_code_and_prose_that_look_alike_are_kept(text):
    assert redact(text) == text
    assert find_secrets(text) == []


def test_addresses_and_home_folders_are_masked():
    assert redact(r"ann@corp.io /home/ann/a /Users/ann/b C:\Users\ann\c") == r"[email] ~/a ~/b ~\c"


@pytest.mark.parametrize(
    ("path", "masked"),
    [
        ("/Users/x/Library/CloudStorage/GoogleDrive-ann@corp.com/a.md", "~/Library/CloudStorage/[email]/a.md"),
        ("/home/ann@corp.com/src/a.py:12", "~/src/a.py:12"),
        ("cd /srv/ann.lee@mail.corp.co.uk", "cd /srv/[email]"),
        ("ann@corp.com/notes accounts/ann@corp.com.json", "[email]/notes accounts/[email].json"),
        ("mailto:ann@corp.com", "mailto:[email]"),
    ],
)
def test_an_address_inside_a_path_is_masked(path, masked):
    assert redact(path) == masked == redact(masked)


def test_cutting_output_never_leaves_part_of_a_secret(tmp_path):
    steps = [bash("cat key.pem", PRIVATE_KEY), bash("make", f"{PRIVATE_KEY}\nerror: bad key", failed=True)]
    for overhang in range(0, len(TOKEN), 4):
        padding = "." * (output.LINE_CHARACTERS - overhang)
        steps += [bash("make", f"{padding}{TOKEN}", failed=True), bash("env", f"{TOKEN} {padding[120:]}")]
        steps.append(bash(f"curl {padding * 2} {TOKEN}"))
    kept = repr(reading.read(claude(tmp_path / "cut.jsonl", *steps), "/"))
    assert not any(RANDOM[start : start + 6] in kept for start in range(len(RANDOM) - 5))


def test_a_token_is_in_nothing_written_staged_cached_or_sent(repo):
    path = claude(
        repo.home / "leak.jsonl",
        user(f"Always send {TOKEN} with release requests."),
        rejected(f"TOKEN={TOKEN} make", f"never paste {TOKEN} into shell commands"),
        bash(f"./publish --token {TOKEN}", f"error: {TOKEN} was refused for ann@corp.io", failed=True),
        agent(f"The cause is that the publish script sends {TOKEN} without the package scope."),
        agent(f"I'll put the package scope before {TOKEN}."),
        edit("scripts/publish"),
        bash(f"./publish --token {TOKEN}", "done"),
    )
    prompt = ["--show-prompt", "--extractor", "anthropic"]
    shown = [repo.kb("harvest", *flags, path) for flags in (prompt, ["--json"], ["--json", "--yes"])]
    assert any(name.startswith("docs/solutions/") for name in repo.staged())
    kept = [file.read_bytes().decode("latin-1") for file in repo.root.rglob("*") if file.is_file()]
    for text in [*kept, repo.git("diff", "--cached"), *(done.stdout + done.stderr for done in shown)]:
        assert RANDOM not in text and "ann@corp.io" not in text

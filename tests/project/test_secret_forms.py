"""A secret is known by its name, its place or its prefix, and what only looks like one stays readable."""

import random
import string

from conversations import agent, bash, claude, edit, user

from compound_kb.redact import find_secrets, redact
from compound_kb.transcripts import output

ALPHANUMERIC = string.ascii_letters + string.digits
TOKEN_FORMS = [
    '  "clientSecret" : "%s",',
    "Endpoint=sb://x.net/;SharedAccessKeyName=Root;SharedAccessKey=%s",
    "https://x.blob.core.windows.net/a?sv=2022&sig=%s",
    "//registry.npmjs.org/:_authToken=%s",
    '{"auths":{"ghcr.io":{"auth":"%s"}}}',
    "    client-key-data: %s",
    "aws configure set aws_secret_access_key %s",
    'gh secret set DEPLOY_TOKEN --body "%s"',
    'let apiKey: &\'static str = "%s";',
    "here's the api key: %s",
    "The token I got was %s",
    "SENTRY_DSN=https://%s@o1.ingest.sentry.io/5",
    "> AUTH default %s",
    "X-Amz-Security-Token: %s",
    "Set-Cookie: sid=%s; HttpOnly",
    'req.Header.Set("X-Api-Key", "%s")',
    "az login --service-principal -u app -p %s --tenant t",
    "otpauth://totp/a?secret=%s&issuer=b",
    "api_keys:\n  - %s\n",
    'jwt.sign(payload, "%s")',
    "JWT_SECRET_PROD=%s",
    "SECRET_KEY_BASE=%s",
    "RAILS_MASTER_KEY=%s",
    "STRIPE_KEY=%s",
    "AWS_SECRET_ACCESS_KEY=/%s",
    "Authorization: Token %s",
    "https://%s@github.com/a/b",
    "Cookie: theme=dark; remember=%s",
    "kind: Secret\ndata:\n  db: %s",
    'İİİ apiToken = "%s"',
    "Bearer %s",
]
PASSWORD_FORMS = [
    "spring.datasource.password=%s",
    "define('DB_PASSWORD', '%s');",
    '$env:SQL_PASS = "%s"',
    'ConvertTo-SecureString "%s" -AsPlainText -Force',
    "New-Thing -Password %s -Force",
    "machine api.corp.io login bob password %s",
    "kubectl create secret generic db --from-literal=pw=%s",
    "ALTER ROLE app WITH ENCRYPTED PASSWORD '%s';",
    "config :app, Repo, password: ~s(%s)",
    '(def db {:user "a" :password "%s"})',
    'private static final char[] KEYSTORE_PW = "%s".toCharArray();',
    'variable "db_password" {\n  type = string\n  default = "%s"\n}',
    "login with admin / %s",
    "creds are bob:%s",
    "my pw is %s, try again",
    "Use %s as the password.",
    "redis://:%s@cache:6379/0",
    "wget --http-password=%s x",
    "java -Djavax.net.ssl.trustStorePassword=%s -jar a",
    '<input type="password" value="%s">',
    "await page.fill('#password', '%s')",
    'wpa-psk "%s"',
    "user,password\nbob,%s",
    "PGPASSWORD=%s psql",
    "rabbitmqctl add_user app %s",
    "Password:\n%s\n",
    '{\\"db_pass\\":\\"%s\\"}',
    'DB_PASSWORD="%s"',
    "DB_PASS=%s",
    "password: %s\r\n",
    "password: |\n  %s\nuser: a",
    "<password>%s</password>",
    '<add key="SmtpPassword" value="%s"/>',
    "- name: DB_PASSWORD\n  value: %s",
    "Server=a;Pwd=%s;Database=b",
    "postgres://app:%s@db:5432/x",
    "curl -u admin:%s",
    "mysql -u root -p%s db",
    "the password is %s.",
    "**Password:** %s",
    "${DB_PASSWORD:-%s}",
    "Passwort: %s",
    "密码：%s",
]
ORDINARY = [
    "token = get_token()",
    "API_KEY=$API_KEY",
    'password = os.environ["DB_PASSWORD"]',
    "token: ${{ secrets.GITHUB_TOKEN }}",
    "connect(user=user, password=password)",
    "password: string;",
    "privateKey: Uint8Array",
    "const apiKey = cfg.jwt.apiKey;",
    'password: "Password is required"',
    'input("Password: ") or fail("none")',
    "api_key: <your key>",
    "OPENAI_API_KEY=your-key-here",
    "PASSWORD_FILE=/run/secrets/db",
    "max_tokens: 4096",
    "The password is hashed with argon2id, and the secret is **not** logged.",
    "--- PASS: TestLogin2FA/#00 (0.00s)",
    "ssh -i ~/.ssh/deploy-key root@10.0.0.1",
    "http://localhost:5173/@vite/client",
    "postgres://user:${PASSWORD}@db/x",
    "docker run -u 1000:1000 -p 80:80 app",
    "Bearer authentication",
    "the token was fixed in 9fceb02d0ae598e95dc970b74767f19372d61af8",
    "cache_key = 9fceb02d0ae598e95dc970b74767f193",
]


def made_up(length, seed=1):
    """Made as the test runs, so that no scanner takes this file for a leak."""
    return "".join(random.Random(seed).choices(ALPHANUMERIC, k=length))


def leaks(forms, value):
    masked = [redact(form.replace("%s", value)) for form in forms]
    return [text for text in masked if value[:5] in text or value[-5:] in text or redact(text) != text]


def test_a_value_is_masked_in_every_form():
    assert leaks(TOKEN_FORMS, made_up(32)) == []
    assert leaks(PASSWORD_FORMS, "Winter" + "!Rain24") == []


def test_a_quoted_password_is_masked_whatever_its_characters():
    chance = random.Random(1)
    for _ in range(200):
        value = "k7" + "".join(chance.choices(ALPHANUMERIC + "!@#$%^&*()-_=+[]{};:,.<>?/|~'", k=18))
        assert redact(f'login(dbPassword="{value}", retries=3)') == 'login(dbPassword="[redacted]", retries=3)'


def test_vendors_tokens_and_private_keys_need_no_name():
    prefixes = ["gldt-", "dckr_pat_", "hvs.", "lin_api_", "GOCSPX-", "sntryu_", "gsk_", "pscale_pw_", "123456789:AA"]
    for prefix in prefixes:
        text = f"saw {prefix}{made_up(40)} there"
        assert redact(text) == "saw [redacted] there" and find_secrets(text)
    lines = ["-----BEGIN RSA " + "PRIVATE KEY-----", made_up(64), made_up(64, 2), "-----END RSA " + "PRIVATE KEY-----"]
    for margin in ("+", "  12→", "> "):
        assert redact("\n".join(margin + line for line in lines)) == margin + "[redacted]"
    assert redact("\n".join(lines[1:])) == "[redacted]"


def test_ordinary_text_is_kept():
    assert [redact(text) for text in ORDINARY] == ORDINARY


def test_no_cut_parts_a_value_from_the_name_above_it():
    printed = "\n".join(f"- name: DB_PASSWORD\n  value: {made_up(20)}" for _ in range(60))
    for padding in range(0, 50, 5):
        assert made_up(20) not in output.excerpt(printed + "\n" + "." * padding, False, redact)


def test_check_refuses_real_secrets_and_no_stand_ins(repo):
    harmless = "\n".join([*ORDINARY, "POSTGRES_PASSWORD=postgres"])
    repo.write("docs/solutions/a.md", f"---\ndate: 2026-01-01\n---\n# Set-up\n\n{harmless}\n")
    repo.kb("check")
    real = [f"DB_PASS={made_up(14)}", f"curl -u a:{made_up(14, 2)}", f"RAILS_MASTER_KEY={made_up(32, 3)}"]
    repo.write("docs/solutions/a.md", repo.read("docs/solutions/a.md") + "\n".join(real))
    assert repo.kb("check", code=1).stdout.count("This looks like a real") == 3


def test_a_lesson_is_kept_without_its_secret(repo):
    value = made_up(6) + "&(;" + made_up(6, 2)
    said = f'DB_PASSWORD="{value}"'
    path = claude(
        repo.home / "leak.jsonl",
        user("Fix the tests."),
        bash("pytest", f"ConfigError: the handle rejected {said}\n1 failed", failed=True),
        agent("The root cause is that the client caches its handle across forks. I'll open a handle in each worker."),
        edit("src/a.py"),
        bash("pytest", "4 passed"),
    )
    repo.kb("harvest", "--yes", path)
    repo.kb("add", "decision", f"Deploy with {said}", "--context", f"We ran curl -u 'a:{value}' by hand.")
    guard = ["guard", "No passwords", "--type", "forbid", "--pattern", "PASSWORD=", "--good", "x", "--bad", said]
    assert "Use a placeholder" in repo.kb("add", *guard, code=2).stderr

    staged = repo.git("diff", "--cached")
    assert 'rejected DB_PASSWORD="[redacted]"' in staged and "Deploy with" in staged
    assert value[:6].lower() not in staged.lower() and value[-6:].lower() not in staged.lower()

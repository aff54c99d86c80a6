"""Credentials are masked, and harmless text is left alone.

The fake secrets are assembled from pieces, so that no scanner flags this file.
"""

import json
import random
import re

import pytest

from agent_mem.model.secrets.redaction import MASK, redact

NOISE = "a1B2c3D4e5" * 10
WORD = "hunter" + "2"
HEX = "3f9a" * 8
BEGIN, END = (f"-----{edge} RSA PRIVATE" + " KEY-----" for edge in ("BEGIN", "END"))

PROVIDER_KEYS = [
    ("AWS key", "AK" + "IA" + NOISE[:16].upper()),
    ("GitHub token", "gh" + "p_" + NOISE[:36]),
    ("GitHub token", "github" + "_pat_" + NOISE[:22] + "_" + NOISE[:59]),
    ("GitLab token", "gl" + "pat-" + NOISE[:20]),
    ("OpenAI key", "sk" + "-" + NOISE[:48]),
    ("OpenAI key", "sk" + "-proj-" + NOISE[:40] + "_-" + NOISE[:9]),
    ("Anthropic key", "sk" + "-ant-api03-" + NOISE[:90]),
    ("Google key", "AI" + "za" + NOISE[:35]),
    ("Slack token", "xo" + "xb-1234-5678-" + NOISE[:24]),
    ("Stripe key", "sk" + "_live_" + NOISE[:24]),
    ("npm token", "np" + "m_" + NOISE[:36]),
    ("PyPI token", "py" + "pi-AgEI" + NOISE[:60]),
    ("Hugging Face token", "h" + "f_" + NOISE[:34]),
    ("SendGrid key", "S" + "G." + NOISE[:22] + "." + NOISE[:43]),
    ("JWT", "ey" + "J" + NOISE[:20] + ".ey" + "J" + NOISE[:30] + "." + NOISE[:43]),
]

# Each row has a template, the secret that replaces its §, and the kind of that secret.
IN_CONTEXT = [
    ("https://hooks.slack.com/services/§ posts", "T012/B034/" + NOISE[:24], "Slack webhook"),
    ("AccountName=a;AccountKey=§;EndpointSuffix=b", NOISE[:86] + "==", "Azure key"),
    ("Authorization: Basic §", "dXNlcjpw" + "YXNz", "authorization header"),
    ('curl -H "Authorization: Bearer §" x', NOISE[:10], "authorization header"),
    ("send Bearer §.", NOISE[:30], "bearer token"),
    ("postgres://app:§@db:5432/app", "p@ss" + WORD, "password"),
    ("redis://:§@cache", WORD, "password"),
    ("curl -s -u a:§ localhost", "b", "password"),
    ("curl --user 'a:§' localhost", "two words", "password"),
    ("mysql -u root -p§ app", WORD, "password"),
    ("login --password § --verbose", "x", "password"),
    ("login --password=§", "x", "password"),
    ("PGPASSWORD=§ psql", "x", "password"),
    ("Run `DB_PASS=§ make`", "a&b!c", "password"),
    ('password: "§"', "x", "password"),
    ('password = "§"', 'say \\"friend\\" now', "password"),
    ('password: str = "§"', WORD, "password"),
    ("db:\n  password: §\n  port: 1", "swordfish", "password"),
    ("Staging password: §. Rotate it", WORD, "password"),
    ("the admin password is § for now", WORD, "password"),
    ("CREATE USER a WITH PASSWORD '§';", WORD, "password"),
    ("Server=a;Password=§;Port=1", "swordfish", "password"),
    ('"api_key": "§"', "x", "API key"),
    ('sent {\\"api_key\\": \\"§\\"}', WORD, "API key"),
    ("GET /a?api_key=§&page=2", NOISE[:12], "API key"),
    ("export FOO_TOKEN=§", "x", "token"),
    ("token: §", NOISE[:20], "token"),
    ("aws_secret_access_key = §", "/" + NOISE[:20] + "/+" + NOISE[:17], "API key"),
    ("config['client_secret'] = '§'", WORD, "secret"),
    (f"{BEGIN}\n§\n{END}\nafter", f"{NOISE[:64]}\n{NOISE[:7]}", "private key"),
    (f"{BEGIN}\r\n§\r\n{END}", f"Proc-Type: 4,ENCRYPTED\r\n\r\n{NOISE[:64]}", "private key"),
    (f"{BEGIN}\n§\nThat was the key", f"{NOISE[:64]}\n{NOISE[:64]}\nab==", "private key"),
    (f'with "private_key": "{BEGIN}\\n§\\n{END}\\n"', f"{NOISE[:64]}\\n{NOISE[:8]}", "private key"),
]

MARKDOWN = [
    *("**Password:** §", "**Password**: §", "*Password:* §", "_Password_: §", "__Password:__ §", "***Password:*** §"),
    *("`password`: §", "**`password`**: §", "Password: **§**", "Password: *§*", "Password: _§_", "Password: ``§``"),
    *("- **Password:** `§`.", "**Password:** **`§`**", "**Password: §**", "**Password:**§", "**Password** = §"),
    *("<b>Password:</b> §", "<strong>Password</strong>: <code>§</code>", "**DB password:** §", "Pass phrase: §"),
    *("| password | § |", "|password|§|", "| **Password** | `§` |", "| User | Password |\n|---|---|\n| bob | § |"),
    *("User | Password\n--- | ---\nbob | §", "| Name | Use | Value |\n|:-|:-|:-|\n| `DB_PASSWORD` | Signs in | § |"),
    "| Host | Password (staging) | Port |\r\n|---|---|---|\r\n| db1234 | § | 543210 |\r\n\r\n| a | b12345 |",
]
STRUCTURED = [
    *("<password>§</password>", "<db:Password type='a'>§</db:Password>", "<password>\n  §\n</password>"),
    *("<password><![CDATA[§]]></password>", '<user password="§"/>', '<property name="db.password" value="§"/>'),
    *('<add value="§" key="Password"/>', '<entry key="password">§</entry>', "<key>Password</key><string>§</string>"),
    *("<name>fs.password</name>\n<value>§</value>", "- name: DB_PASSWORD\n  value: §\n- name: A\n  value: b12345"),
    *('- name: "DB_PASSWORD"\r\n  value: "§"', "- value: §\n  name: DB_PASSWORD", "- {name: DB_PASSWORD, value: §}"),
    *('env {"name": "DB_PASSWORD", "value": "§"}', "- key: DB_PASSWORD\n  type: text\n  value: '§'"),
    *('<add key="Db:Password" value="§"/>', '<Password Value="§"/>', "<password><value>§</value></password>"),
    *('<setting name="Password" as="a"><value>§</value>', "- name: DB_PASSWORD  # rotated\n  value: §"),
    *("ParameterKey=DbPassword,ParameterValue=§", "put --name /app/password --value §"),
]
COMMANDS = [
    *("docker login -u a -p § ghcr.io", "podman login -p '§'", "helm registry login r.io -u a \\\n  -p §"),
    *("az login --service-principal -u a -p=§", "az acr login -n a -p §", "redis-cli -h a -p 6379 -a § ping"),
    *("mongosh -u a -p § app", "sqlcmd -S a -U sa -P §", "ldapsearch -x -w §", "keytool -list -storepass §"),
    *("machine h login u password §", "machine a.io\n  login u\n  password §\n", "default login u password §"),
    *("machine a.io password § login u", "[client]\npassword = §"),
]
IN_CONTEXT += [
    (template, secret, "password") for template in MARKDOWN + STRUCTURED + COMMANDS for secret in (WORD, "marzipan")
]
IN_CONTEXT += [
    (template, secret, "password")
    for template in ("postgres://u:§@h", "https://u:§@a.io/@scope/pkg?to=a@b.io", "amqp://u:§@mq:5672/a@b")
    for secret in ("a/b" + WORD, "a#b" + WORD, "a?b" + WORD, "a@b/c" + WORD, "/A" + WORD)
]
IN_CONTEXT += [
    ("postgres://u:§@h/app", "12/" + WORD, "password"),
    ("postgres://u:§@h/app", "a@b.c/" + WORD, "password"),
    ("| Password | § |\n|---|---|", WORD, "password"),
    ("docker login -p§", WORD, "password"),
    ("Password for staging: §", WORD, "password"),
    ("**Password (staging):** §", WORD, "password"),
    ("**Password:**\n```\n§\n```", WORD, "password"),
    ("`password:` §", WORD, "password"),
    ("<td>Password</td><td>§</td>", WORD, "password"),
    ("İİİ password=§", WORD, "password"),
    ("password: §", "correct-horse-battery-staple", "password"),
    ("password: §", "rsa4711", "password"),
    ("password = §", "swordfish", "password"),
    ("secret: §", "correct-horse-battery-staple", "secret"),
    ("JWT_SECRET=§", "dev-api-value", "secret"),
    ("API key: `§`", HEX, "API key"),
    ("**API Key**: §", HEX, "API key"),
    ("The API key is `§`.", HEX, "API key"),
    ("| API key | § |", HEX, "API key"),
    ('<add key="ApiKey" value="§"/>', HEX, "API key"),
    ("access token: `§`", HEX, "token"),
    ("| App | Token |\n|---|---|\n| ci | § |", HEX, "token"),
    ("USDC_TOKEN=§", "0x" + HEX * 2, "token"),
    ("Client secret: §", HEX, "secret"),
    ("secret key = §", HEX, "secret"),
    ("Cookie: theme=dark; sid=§; lang=en", "abcdef", "cookie"),
    ("Set-Cookie: id=§; Path=/v1/api; Max-Age=31536000; HttpOnly", HEX, "cookie"),
    ("curl -H 'cookie: a=§' x", HEX, "cookie"),
    ('curl -s -b "a=§" x', HEX, "cookie"),
    ("curl --cookie a=§ x", HEX, "cookie"),
    ('Cookie: a="§"; b=c', HEX, "cookie"),
    ("Cookie: §", HEX, "cookie"),
    ("token: §", "abcd-1234", "token"),
    ("**Cookie:** `a=§`", HEX, "cookie"),
]

HARMLESS = [
    'key = os.environ["KEY"]',
    'api_key = os.environ["KEY"]',
    "password = get_password()",
    "password = settings.DB_PASS",
    "connect(user=user, password=pw)",
    "self.password = password",
    'getpass("Password: ") or fail("none")',
    "if password == other: pass",
    "token: str",
    "AuthMethod TOKEN: code=82, mechanism=1",
    "password: str",
    "password: Optional[str] = None",
    "secret: Uint8Array",
    "PGPASSWORD=$VAR psql",
    'PGPASSWORD="${VAR}" psql',
    "TOKEN=$(cat file)",
    "NPM_TOKEN: ${{ secrets.X }}",
    "API_KEY=<your-key>",
    "API_KEY=your-key-here",
    "OPENAI_API_KEY=sk-...",
    "max_tokens=4096",
    'eos_token="end"',
    "PWD=/srv/app",
    "commit " + "3f9a" * 10,
    "sha256:" + "3f9a" * 16,
    "id 123e4567-e89b-12d3-a456-426614174000",
    "the token: it expires hourly",
    "the password: ask the team lead",
    "the password is bcrypt-hashed",
    "The --password flag is deprecated",
    "docker login --password-stdin",
    "docker run -u 1000:1000 app",
    "Use Bearer authentication, not Basic authentication",
    "Authorization: Bearer $TOKEN",
    "Authorization: Bearer token",
    "http://localhost:8080/@scope/pkg and ssh://git@host:22/repo",
    "postgres://user:${PASS}@db",
    "task-runner-configuration-for-the-build",
    f"The file starts with {BEGIN} and is long",
    '{"password": null, "max_tokens": 4096, "label": {"password": "Your password"}}',
    "",
    *("Password: argon2id", "Secret: AES-256-GCM", 'secret: "HS256"', "**Password:** `PBKDF2-HMAC-SHA256`"),
    *("signing key: Ed25519", "secret: ChaCha20-Poly1305", "the password is argon2id", "| password | bcrypt |"),
    *("private key: secp256k1", "token: base64url", "password: scram-sha-256", "secret: SHA256withRSA"),
    *("refresh_token: 30days", "access token: 1h30m", "ACCESS_TOKEN=86400s", "secret: 256-bit", "token: 512KiB"),
    *("refresh_token: PT15M", "password: 12chars", "API key: 2026-03-01", "private key: keys/prod2.pem"),
    *("design token: color-primary-500", "token: spacing-4", "token: gray500", "design token: `h1Size2`"),
    *("secret: kubernetes-tls-cert", "secret: grafana-admin", 'secret: "prod/db/main"', "existingSecret: pg-main-2"),
    *("USDC_TOKEN=0x" + "3f9a" * 10, '{"token": "0x' + "3F9a" * 10 + '"}'),
    *("passphrase = total", "password = combined\n", "x = 1\npassword = word\n", "API key: missing"),
    *("passphrase = response", "password = argument", "| token | 128000 |", "**Password:** 1Password"),
    *("**Password:** required", "**Token:** the one from CI", "`password`: `string`", "set `password=` before"),
    *("API key: `OPENAI_API_KEY`", "**API key:** `getKey(v2)`", "password:\n  secretKeyRef:\n    name: db12345"),
    *("| password | varchar(255) |", "| password | The user's own |", "| Password | Description |\n|---|---|"),
    *("| Field | Section |\n|---|---|\n| password | Account |", "| Token | Use |\n|---|---|\n| `--space-4` | Gaps |"),
    *("cat token | base64 | sha256sum", "(user|password|email|phone)", '"a" | "password" | "oauth2x" | "b"'),
    *("login <user> <password> now</p>", "<password>${env.PASS}</password>", '<label for="password">Secret</label>'),
    "- name: A\n  value: b12345\n- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: db\n      key: a",
    *(
        "- name: DB_PASSWORD\n- value: b12345",
        "- name: DB_PASSWORD\n  value: $(OTHER)",
        '{name: "password", value: pw}',
    ),
    *("http://host:8080/a@b", "https://registry:443/@scope/pkg", "http://host:8080?to=a@b.io", "file://C:/a/b@2x.png"),
    *("http://[::1]:80/a@b", "http://host:$PORT/a@b", "ssh://git@host:team/repo@v1", "docker://node:18-slim@sha256:3f"),
    *("docker run -p 80:80", "mkdir -p a/b", "docker login && mkdir -p a", "docker run --name mongo -p 27017:27017"),
    *("docker login -p $PASS", "docker login -p is insecure", "redis-cli -p 6379", "mongosh -p --quiet"),
    *("Cookie: theme=dark", "Set-Cookie: sid=<id>; Max-Age=31536000", "curl -b cookies.txt -d a=b12345"),
    *("The machine needs login and password reset", "machine h login u password $PASS"),
    *("memory/password-reset.md", "feature/token-refresh-2", "src/secret/v2.py", "fix/sk-admin-dashboard-redesign-v2"),
    "task-runner-abcdefghijklmnopqrstuvwxyz",
    "task-abcdefghijklmnopqrstuvwxyz",
]


@pytest.mark.parametrize(
    ("template", "secret", "kind"),
    [(template, key, kind) for kind, key in PROVIDER_KEYS for template in ("Use §.", "A_TOKEN=§", "a\\n§")]
    + IN_CONTEXT,
    ids=lambda value: value[:12],
)
def test_only_the_secret_is_masked_and_only_once(template, secret, kind):
    text, masked = template.replace("§", secret), template.replace("§", MASK)
    assert redact(text) == (masked, (kind,))
    assert redact(masked) == (masked, ())
    assert redact(json.dumps({"note": text})) == (json.dumps({"note": masked}), (kind,))


@pytest.mark.parametrize("text", HARMLESS)
def test_code_and_prose_are_left_alone(text):
    assert redact(text) == (text, ())


@pytest.mark.parametrize("template", ["memory/§.md", "fix/§", "fix-§", "notes_§", "a%2F§", "Ann (§)"])
@pytest.mark.parametrize(("kind", "key"), PROVIDER_KEYS, ids=lambda value: value[:12])
def test_a_provider_key_is_found_inside_a_name(template, kind, key):
    assert redact(template.replace("§", key)) == (template.replace("§", MASK), (kind,))


@pytest.mark.parametrize("indent", [None, 2])
def test_json_fields_are_read_together_with_their_neighbours(indent):
    def document(secret):
        env = [
            {"name": "DB_PASSWORD", "value": secret},
            {"value": secret, "name": "API_KEY"},
            {"name": "APP_SECRET", "valueFrom": {"secretKeyRef": {"name": "db", "key": "password"}}},
            {"name": "HOST", "value": "db12345"},
        ]
        return json.dumps({"env": env, "API key": secret, "Cookie": f"sid={secret}"}, indent=indent)

    assert redact(document(WORD)).text == document(MASK)


@pytest.mark.parametrize(
    "text", ["Note: the key point is that tests pass, and the token: it expires", "task-runner: see https://a.io/b -p"]
)
def test_ordinary_prose_compiles_no_pattern(text, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(re, "_compile", None)
        redacted = redact(text)
    assert redacted == (text, ())


def test_kinds_are_distinct():
    text = f"A_PASSWORD={WORD} B_PASSWORD={WORD} {PROVIDER_KEYS[0][1]}"
    assert redact(text).kinds == ("AWS key", "password")


def test_json_keeps_its_layout_and_masks_numbers_as_strings():
    text = '{ "é" : 1.50000,\n "password":123456, "db": {"api_key" : "x"}}'
    assert redact(text).text == text.replace("123456", f'"{MASK}"').replace('"x"', f'"{MASK}"')


def test_any_mixture_is_idempotent_and_json_stays_json():
    pieces = [template.replace("§", secret) for template, secret, _ in IN_CONTEXT] + HARMLESS
    rng = random.Random(1)
    for _ in range(500):
        text = rng.choice([" ", "\n"]).join(rng.choices(pieces, k=4))
        masked = redact(text).text
        assert redact(masked) == (masked, ())
        assert json.loads(redact(json.dumps([text, 1])).text)[1] == 1


@pytest.mark.parametrize("unit", ["token=", "eyJ-", "://a:", "curl ", "[", BEGIN, 'password="', "--a-"])
def test_long_repetitive_text_does_not_hide_a_key(unit):
    key = PROVIDER_KEYS[0][1]
    assert redact(unit * 10_000 + "\n\n. " + key).text.endswith(". " + MASK)

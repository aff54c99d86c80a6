"""Fake secrets are assembled from pieces, so that no scanner flags this file."""

import json
import random

import pytest

from agent_mem.model.redaction import MASK, redact

NOISE = "a1B2c3D4e5" * 10
WORD = "hunter" + "2"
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

# The secret stands at the §.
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


def test_kinds_are_distinct():
    text = f"A_PASSWORD={WORD} B_PASSWORD={WORD} {PROVIDER_KEYS[0][1]}"
    assert redact(text).kinds == ("AWS key", "password")


def test_json_keeps_its_layout_and_masks_numbers_as_strings():
    text = '{ "é" : 1.50000,\n "password":123456, "db": {"api_key" : "x"}}'
    assert redact(text).text == text.replace("123456", f'"{MASK}"').replace('"x"', f'"{MASK}"')


def test_any_mixture_is_idempotent_and_json_stays_json():
    pieces = [template.replace("§", secret) for template, secret, _ in IN_CONTEXT] + HARMLESS
    chance = random.Random(1)
    for _ in range(500):
        text = chance.choice([" ", "\n"]).join(chance.choices(pieces, k=4))
        masked = redact(text).text
        assert redact(masked) == (masked, ())
        assert json.loads(redact(json.dumps([text, 1])).text)[1] == 1


@pytest.mark.parametrize("unit", ["token=", "eyJ-", "://a:", "curl ", "[", BEGIN, 'password="', "--a-"])
def test_long_repetitive_text_does_not_hide_a_key(unit):
    key = PROVIDER_KEYS[0][1]
    assert redact(unit * 10_000 + "\n\n. " + key).text.endswith(". " + MASK)

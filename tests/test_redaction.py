"""Every secret here is fake, and is built from parts so that no scanner flags the repository."""

import json
import random
import re
import string
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from emg_neo4j.errors import InputError
from emg_neo4j.redaction import Redactor
from emg_neo4j.trajectory import Trajectory

GONE = "[REDACTED]"
redact = Redactor().text


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


PASSWORD = "hunter" + "2!x"
SHA = noise(40, "0123456789abcdef")
UUID = "3f2b8c1e-9d4a-4e7b-a6c5-0f1e2d3c4b5a"
AWS_ID = "AK" + "IA" + noise(16, string.ascii_uppercase + "234567")
KEYS = {
    "openai": "sk-" + "proj-" + noise(74) + "T3Blbk" + "FJ" + noise(74),
    "openai, old": "sk-" + noise(48),
    "anthropic": "sk-" + "ant-api03-" + noise(93) + "AA",
    "anthropic, cut short": "sk-" + "ant-api03-" + noise(24),
    "github": "gh" + "p_" + noise(36),
    "github, fine-grained": "github_" + "pat_" + noise(22) + "_" + noise(59),
    "aws": AWS_ID,
    "google": "AI" + "za" + noise(35),
    "slack": "xo" + "xb-1234567890-9876543210987-" + noise(24),
    "stripe": "sk_" + "live_" + noise(24),
    "hugging face": "hf" + "_" + noise(34, string.ascii_letters),
    "jwt": "ey" + "JhbGciOiJIUzI1NiJ9.ey" + "JzdWIiOiIxMjM0In0." + noise(43),
    # Only the catalog knows the rest.
    "groq": "gs" + "k_" + noise(52),
    "npm": "np" + "m_" + noise(36),
    "sendgrid": "SG" + "." + noise(22) + "." + noise(43),
    "databricks": "da" + "pi" + noise(32, "0123456789abcdef"),
    "slack webhook": "https://hooks.slack" + ".com/services/T0A1B2C3D/B4E5F6G7H8J/" + noise(24),
}
PLACES = [
    "export DB_PASSWORD=§ && run",
    "PGPASSWORD=§ psql",
    "SECRET_KEY_BASE=§",
    "NEO4J_AUTH=§",
    "password = §",
    'connect(user="me", password="§", port=1)',
    "config['client_secret'] = '§'",
    "db:\n  password: §\n  port: 1",
    "{'accessToken': '§', 'id': 7}",
    'got {"api_key":"§"} back',
    r'curl -d "{\"password\": \"§\"}" host',
    r'log: "{\"body\": \"{\\\"password\\\": \\\"§\\\"}\"}"',
    r"out: first\nTOKEN=§\nlast",
    "login --password § --user me",
    "login --api-key=§",
    "my password is §.",
    "**Password:** §",
    "postgres://me:§@db.example:5432/shop",
    "redis://:§@cache",
    "Server=db;User Id=me;Password=§;Encrypt=true",
    "https://example.com/?access_token=§&page=2",
    "curl -H 'Authorization: Bearer §' host",
    "Authorization: Basic §",
    "X-Api-Key: §",
    "curl -s -u me:§ host",
    "mysql -u root -p§ shop",
    "sshpass -p '§' ssh host",
    "<password>§</password>",
    "CREATE USER me IDENTIFIED BY '§';",
]
ORDINARY = [
    f"commit {SHA}",
    f"id {UUID}",
    f"SENTRY_TOKEN_COUNT=3 SENTRY_RELEASE={noise(64, '0123456789abcdef')}",
    f'{{"cache_key": "{SHA}", "key": "{UUID}", "idempotency_key": "{UUID}"}}',
    f"call_{noise(24)} toolu_01{noise(22)} order #W2378156 credit_card_4421486",
    f'{{"next_page_token": "{noise(30)}", "nextToken": "{noise(31)}"}}',
    "max_tokens=100",
    '{"total_tokens": 12345, "token": "ETH", "eos_token": "</s>", "has_password": "sometimes"}',
    "password = get_password()",
    'password = os.environ["DB_PASSWORD"]',
    "connect(password=password, token=self.token)",
    "def login(password: str, api_key: Optional[str] = None):",
    'input("Password: "), print("done")',
    "if password == other:",
    "Api(token=token).whoami(auth=auth)):",
    'Client(api_key="hf_***")  # the --password option, or --secret HF_TOKEN',
    "DB_PASSWORD=$DB_PASSWORD API_KEY=${KEY} --token <token>",
    'headers = {"Authorization": f"Bearer {token}"}',
    "Please reset my password, the password is wrong.",
    "Password: must be at least 8 characters",
    "The secret: be kind to everyone.",
    "the bearer responsibilities",
    "usage: login [--password PASSWORD]",
    "PASS: test/01-factorial.scm",
    "PWD=/home/me/project",
    "cat: /etc/passwd: missing",
    "http://localhost:8080/users/me@example.com git@example.com:me/repo.git",
    "pip install sk-learn-extras-for-everyone",
    "take keychain 1 from passenger seat",
    '{"password": null, "secret": false, "api_key": ""}',
    '{"properties": {"password": {"type": "string", "description": "The password"}}}',
    "-----BEGIN PUBLIC KEY-----\n" + noise(64) + "\n-----END PUBLIC KEY-----",
]


def run_with(**fields):
    return Trajectory.model_validate({"task": "log in", "steps": [{"action": "look"}]} | fields)


@pytest.mark.parametrize("key", KEYS.values(), ids=KEYS)
@pytest.mark.parametrize("around", ["§", "café \0 § and again § end", r'said "line\n§\n"', "(§), then"])
def test_a_providers_key_goes_wherever_it_stands(key, around):
    assert redact(around.replace("§", key)) == around.replace("§", GONE)


@pytest.mark.parametrize("place", PLACES)
def test_a_password_goes_and_the_text_around_it_stays(place):
    text, expected = place.replace("§", PASSWORD), place.replace("§", GONE)
    assert redact(text) == expected
    assert redact(expected) == expected
    assert json.loads(redact(json.dumps({"output": text}))) == {"output": expected}


@pytest.mark.parametrize(
    ("place", "secret"),
    [
        ("POSTGRES_PASSWORD=§", "password"),
        ("DB_PASSWORD=§ next", "a&b;c,d#e"),
        ("password: §", "swordfish"),
        ('x = {"password": "§"}', r"two \"quoted\" words"),
        ('cut off: {"password": "§', "abc"),
        ("mongodb+srv://me:§@host/db", "p@ss:w0rd"),
        ("amqp://me@example.com:§@host", "a/b+c"),
        ("Cookie: §", "session=abc; theme=dark"),
        ("DATADOG_API_KEY=§", SHA),
        ("aws_secret_access_key = §", "/" + noise(39)),
    ],
)
def test_an_awkward_secret_goes_whole(place, secret):
    assert redact(place.replace("§", secret)) == place.replace("§", GONE)


@pytest.mark.parametrize("before", [32_700, 32_750, 32_768, 100_000])
def test_a_key_is_found_anywhere_in_a_long_text(before):
    assert redact(" " * before + KEYS["groq"] + " end") == " " * before + GONE + " end"


def test_an_aws_secret_is_known_by_the_id_beside_it():
    assert redact(f"me,{AWS_ID},{noise(40)},{SHA}") == f"me,{GONE},{GONE},{SHA}"


@pytest.mark.parametrize("line_break", ["\n", "\r\n", "\\n"])
@pytest.mark.parametrize("ending", [["-----END RSA PRIVATE" + " KEY-----"], []], ids=["whole", "cut short"])
def test_a_private_key_block_goes(line_break, ending):
    block = line_break.join(["-----BEGIN RSA PRIVATE" + " KEY-----", noise(64), noise(63), *ending])
    assert redact(f"before {block}\n$ after") == f"before {GONE}\n$ after"


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text
    run = run_with(task=text, steps=[{"action": text, "result": json.dumps([text])}])
    assert Redactor().run(run) is run


def test_json_keeps_its_layout():
    layout = '{ "price":1.50, "note" : "caf\\u00e9",\n\t"password":%s, "api_keys": [%s] }'
    assert redact(layout % ("123456", '"abc"')) == layout % (f'"{GONE}"', f'"{GONE}"')


def test_a_repeated_json_key_hides_nothing():
    assert PASSWORD not in redact(f'{{"password": "{PASSWORD}", "password": null}}')


def test_every_string_of_a_run_is_redacted_and_its_origin_kept():
    def run_holding(key, password):
        arguments = {
            "deep": [{"note": key, "Password": password}],
            "argv": ["login", "--token", password, "--user", "me"],
            "env": [{"name": "DB_PASSWORD", "value": password}, {"name": "HOME", "value": "/root"}],
            key: 1,
        }
        steps = [
            {"action": f"use {key}", "observation": key, "thought": key, "result": key},
            {"action": {"name": "call", "arguments": arguments}, "result": {"secret": password}},
        ]
        return run_with(task=f"try {key}", steps=steps, tags=[key], ended=key, metadata={"apiKey": password})

    original = run_holding(KEYS["github"], PASSWORD).with_origin("abc#0")
    redacted = Redactor().run(original)
    assert redacted == run_holding(GONE, GONE)
    assert redacted.origin == "abc#0"
    assert original == run_holding(KEYS["github"], PASSWORD)
    assert Redactor().run(redacted) is redacted


@pytest.mark.parametrize(
    "fields",
    [
        {"Authorization": "Basic " + noise(12)},
        {"Cookie": "session=abc; theme=dark"},
        {"cohere_key": noise(40)},
        {"passwordConfirmation": "swordfish"},
    ],
)
def test_a_fields_name_counts_as_context(fields):
    assert Redactor().run(run_with(metadata=fields)).metadata == dict.fromkeys(fields, GONE)


def test_fields_named_by_different_secrets_are_both_kept():
    redacted = Redactor().run(run_with(metadata={KEYS["github"]: 1, KEYS["stripe"]: 2}))
    assert list(redacted.metadata.values()) == [1, 2]
    assert all(name.startswith(GONE) for name in redacted.metadata)


def test_users_rules_add_to_the_defaults():
    redactor = Redactor([r"\d{3}-\d{4}", re.compile("acme", re.I), lambda text: text.replace("Ann", "user")])
    run = redactor.run(run_with(task=f"Ann of ACME, 555-0100, {KEYS['github']}", tags=["Acme"]))
    assert (run.task, run.tags) == (f"user of {GONE}, {GONE}, {GONE}", (GONE,))


def test_a_users_rule_does_not_redact_a_redaction():
    assert Redactor(["[A-Z]{4,}", "z*"]).text(f"ABCD password={PASSWORD}") == f"{GONE} password={GONE}"


def test_a_broken_rule_is_named():
    with pytest.raises(InputError, match=r"\(unclosed"):
        Redactor(["(unclosed"])


fragments = st.sampled_from(
    [*"\"'\\ \n=:,&{}@", "password", "token", "--secret ", "Bearer ", "a://b", PASSWORD, GONE, AWS_ID, "\\n"]
)
texts = st.lists(fragments, max_size=12).map("".join)
documents = st.recursive(
    texts | st.integers() | st.none(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=6,
)


@given(texts)
def test_redacting_twice_changes_nothing_more(text):
    assert redact(redact(text)) == redact(text)


@given(st.lists(documents, max_size=3))
def test_json_stays_json(document):
    assert len(json.loads(redact(json.dumps(document)))) == len(document)


def test_plain_prose_does_not_load_the_catalog():
    program = (
        "import sys; from emg_neo4j.redaction import Redactor; Redactor().text('reset my password'); "
        "sys.exit('kingfisher_sdk' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0

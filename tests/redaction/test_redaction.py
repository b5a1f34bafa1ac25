import base64
import json
import re
import string
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.redaction.made_up import (
    KEY,
    KEYS,
    PASSWORD,
    PRIVATE_KEY,
    PRIVATE_KEY_LINES,
    anthropic_key,
    holds_part_of,
    noise,
)
from traitgraph.redaction import name_without_secrets, secrets_in, value_without_secrets, without_secrets

AROUND_A_KEY = [
    "{}",
    "It is {}.",
    "({}), and",
    "**{}**",
    "密钥是{}。",
    "a\n{}\nb",
    "\x1b[31m{}\x1b[0m",
    "a\0" * 99 + "{}",
]
AROUND_A_PASSWORD = [
    "DB_PASSWORD={}",
    "A=1\nexport PGPASSWORD='{}'\nB=2",
    "SMTP_PASS={}\r\n",
    'password = "{}"',
    "db:\n  password: {}\n",
    '{{"user": "bo", "password": "{}"}}',
    "postgres://app:{}@db.internal:5432/app",
    "redis://:{}@cache",
    "Server=db;Password={};Timeout=5",
    "https://example.org/login?user=bo&password={}&next=1",
    "curl -u bo:{} https://example.org",
    "mysql -u root -p{} shop",
    "login --password {} --verbose",
    "<password>{}</password>",
    "The password is {}.",
    "**Password:** `{}`",
    "X-Api-Key: {}",
    "- name: DB_PASSWORD\n  value: {}",
    '{{"name":"DB_PASSWORD","value":"{}"}}',
    "ENV DB_PASSWORD {}",
    "CREATE USER bo WITH PASSWORD '{}';",
    "Authorization: Basic {}",
]
ORDINARY = [
    "max_tokens=100",
    "password = input()",
    'password = getpass("Password: "); name = "bo"',
    'connect(user=user, password=password, token=self.token, api_key=os.environ["API_KEY"])',
    "connect(password=db_pass2)",
    "API_KEY=os.getenv('API_KEY')",
    "const token = await getToken();",
    "password: str\ntoken: Optional[str] = None\nsecret: SecretStr",
    "if password == other1234: pass",
    'curl -H "Authorization: Bearer $TOKEN" -u "$USER:$PASS" https://example.org',
    "API_KEY=your-api-key-here\nDB_PASSWORD=<password>\nTOKEN=${TOKEN}\nSECRET=\nPASSWORD=********",
    "OPENAI_API_KEY=sk-...\nGITHUB_TOKEN=ghp_" + "x" * 36,
    "postgres://user:password@localhost/db and http://localhost:8080/a@b",
    "PWD=/home/bo/project\nSSH_KEY=id_ed25519\nS3_KEY=data/2024/file.csv\nTOKEN=process.env.TOKEN",
    '{"auth": "oauth2-pkce"} Authorization: Basic authentication',
    'eos_token="<|endoftext|>", next_page_token="CiAKGjBpNDd2Nmp2Zml2cXRwYjBpOXA"',
    '{"password": "Password must be 8 characters", "token": "hello"}',
    "Your password is incorrect. Password: at least 8 characters. The secret: patience.",
    "The key: practice. A token is well-formed. Bearer authentication-scheme",
    "commit 9fceb02d0ae598e95dc970b74767f19372d61af8, id 123e4567-e89b-12d3-a456-426614174000",
    "pip install sk-learn-compatible-estimators; task-0123456789abcdef0123456789",
    'url = "password=" + password + "&user=" + user',
    "-----BEGIN RSA PRIVATE KEY-----\n...\n-----END RSA PRIVATE KEY-----",
]


def escapings(text):
    once = json.dumps({"output": text})
    return [text, once, json.dumps({"arguments": once})]


@pytest.mark.parametrize("name", KEYS)
def test_a_key_gets_one_stand_in_of_its_length_wherever_it_stands(name):
    key = KEYS[name]
    stand_in = secrets_in(key)[key]

    assert len(stand_in) == len(key)
    assert stand_in[:3] == key[:3]
    assert "REDACTED" in stand_in
    assert not holds_part_of(key[-40:], stand_in)
    for around in AROUND_A_KEY:
        for text in escapings(around.format(key))[: 3 if around.isascii() and "\0" not in around else 1]:
            assert without_secrets(text) == text.replace(key, stand_in)


@pytest.mark.parametrize("around", AROUND_A_PASSWORD)
def test_a_password_leaves_neither_its_length_nor_a_hash(around):
    for text in escapings(around.format(PASSWORD)):
        assert without_secrets(text) == text.replace(PASSWORD, "REDACTED")


@pytest.mark.parametrize("line", ["DB_PASSWORD={}", "JWT_SECRET={}", "POSTGRES_PASSWORD: {}", "amqp://bo:{}@queue"])
def test_a_password_that_is_a_word_is_replaced_only_where_it_is_one(line):
    assert without_secrets("sunshine\n" + line.format("sunshine")) == "sunshine\n" + line.format("REDACTED")


@pytest.mark.parametrize(
    "line", ["ACME_KEY={}", "Authorization: Bearer {}", "Cookie: a=1; session={}; b=2", "'token': '{}'"]
)
def test_a_key_of_no_known_provider_is_found_by_its_name_and_then_wherever_it_is_repeated(line):
    key = noise(32)
    for text in escapings(f"{line.format(key)}\nSo use {key}."):
        assert without_secrets(text) == text.replace(key, secrets_in(text)[key])


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_code_and_prose_are_returned_as_they_are(text):
    for written in escapings(text):
        assert without_secrets(written) is written


@given(st.text(string.ascii_letters + string.digits + "!@#%^&*(-_=+.", min_size=4, max_size=12), st.integers(0, 99))
def test_nothing_is_left_of_a_generated_password_in_an_environment_file(symbols, seed):
    password = noise(3, seed) + symbols.replace("&&", "&").replace("...", ".").replace("***", "*") + noise(4, seed)

    assert without_secrets(f"A=1\nDB_PASSWORD={password}\nB=2") == "A=1\nDB_PASSWORD=REDACTED\nB=2"


def test_a_private_key_keeps_its_frame_and_leaves_json_valid():
    clean = without_secrets(PRIVATE_KEY)
    numbered = "\n".join(f"{number:6}→{line}" for number, line in enumerate(PRIVATE_KEY.splitlines()))

    assert len(clean) == len(PRIVATE_KEY)
    assert clean.splitlines()[::8] == PRIVATE_KEY.splitlines()[::8]
    assert json.loads(without_secrets(json.dumps({"private_key": PRIVATE_KEY}))) == {"private_key": clean}
    for text in (clean, without_secrets(numbered), without_secrets(PRIVATE_KEY[:260])):
        assert not any(line[:12] in text for line in PRIVATE_KEY_LINES)


def test_a_key_in_base64_is_replaced():
    encoded = base64.b64encode(f"key {KEY} ".encode()).decode()

    assert not holds_part_of(encoded, without_secrets(f"data: {encoded}"))


def test_stand_ins_never_change_since_stored_hashes_rest_on_them():
    assert without_secrets(KEYS["aws id"]) == "AKIA" + "REDACTEDBNTYJBXX"
    assert without_secrets(anthropic_key(1)) != without_secrets(anthropic_key(2))
    assert re.fullmatch(r"sk-ant-api03-REDACTED[A-Z2-7]{6}X{79}AA", without_secrets(KEY))


def test_a_column_with_a_secrets_name_is_a_secret_and_names_stay_distinct():
    assert value_without_secrets("Password", "sunshine") == value_without_secrets("db_password", 482913) == "REDACTED"
    assert value_without_secrets("api_key", noise(32)).startswith("REDACTED")
    assert [value_without_secrets(*pair) for pair in [("token", 512), ("has_password", "maybe")]] == [512, "maybe"]
    first, second = (name_without_secrets(f"ftp://bo:{password}@host") for password in ("sunshine", "moonshine"))
    assert first != second
    assert "shine" not in first + second
    assert name_without_secrets(first) is first


PIECES = [*KEYS.values(), PRIVATE_KEY, *(around.format(PASSWORD) for around in AROUND_A_PASSWORD), *ORDINARY]


@given(st.lists(st.sampled_from([*PIECES, *"\n \"'=:,\\", "password=", "token: "]) | st.text(max_size=5), max_size=8))
def test_a_stand_in_is_never_replaced_again(pieces):
    clean = without_secrets("".join(pieces))

    assert without_secrets(clean) is clean


def test_the_scanner_is_not_loaded_until_a_text_could_hold_a_key():
    code = (
        "import sys, traitgraph.redaction as r; r.without_secrets('Hello.'); sys.exit('kingfisher_sdk' in sys.modules)"
    )

    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(
    "line",
    ["mysql://root:ab/{}@db.internal/x", "DB_PASSWORD=Ab3x;{}", "machine h login bob password {}", "| password | {} |"],
)
def test_a_password_with_a_separator_in_it_or_none_before_it(line):
    assert noise(12) + "7" not in without_secrets(line.format(noise(12) + "7"))

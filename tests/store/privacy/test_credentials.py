import json
import time
import timeit

import pytest
from hypothesis import given
from hypothesis import strategies as st

from slowtui.store.privacy.masking import Masker

RANDOM = "A1b2C3d4" * 5
KEY = f"sk-ant-api03-{RANDOM}"
JWT = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJtZSJ9.c2lnbmF0dXJl"
PREFIXES = "sk- sk-proj- sk-or-v1- AIza hf_ ghp_ ghr_ github_pat_ glpat- gsk_ xai- lsv2_pt_ xoxb-"
ENCRYPTED = "-----BEGIN RSA PRIVATE KEY-----\nProc-Type: 4,ENCRYPTED\nDEK-Info: AES-128-CBC,0A\n\n"

# What is between « and » is a credential, and nothing else is.
MARKED = [
    *(f"Incorrect key: «{prefix}{RANDOM}»." for prefix in PREFIXES.split()),
    f"«{KEY}»",
    f"密钥是«{KEY}»。",
    f'{{"text": "first line\\n«{KEY}»\\nlast line"}}',
    f"next=%2Fa%3Fk%3D«{KEY}»",
    f"The session is «{JWT}», I think.",
    "Sign in as «AKIAIOSFODNN7EXAMPLE».",
    f"-----BEGIN PRIVATE KEY-----\n«{RANDOM}\n{RANDOM}\nAb==»\n-----END PRIVATE KEY-----\nThanks",
    f"-----BEGIN RSA PRIVATE KEY-----\\n«{RANDOM}\\n{RANDOM}»\\nand then it was cut off",
    "Error: postgresql://u:«pw»@db/x refused",
    "postgresql://me:«p@ss/w»@db.example:5432/x",
    "postgresql://me:«p@ss#w?»@db/x",
    "https://me:«1234/ss»@h.example/v1",
    "https://me:«1234»@h.example/people/bob@example.com",
    "redis://:«pw»@cache:6379,redis://:«other»@spare:6379",
    "smtp://me@example.com:«pw»@mail.example",
    "https://«hunter2»@git.example/a.toml",
    f"https://aws:«{RANDOM * 40}»@pip.example/simple",
    "me:«pw»@proxy.example:8080",
    "https://h.example/v1?key=«hunter2»&alt=json",
    "(https://h.example/blob?sv=2024&sig=«a8F%2Bq1z»)",
    "host=db password=«pw» user=me",
    "host=db password='«p w x»' user=me",
    "host=db password = «p&w#1-x9»",
    "user=me password=«abc.def» port=5432",
    "Password: «Hunter2»",
    "Server=db;Password=«pw»;Pwd=«hunter2»;",
    "export PGPASSWORD=«pw»; OPENAI_API_KEY=«abc» run",
    'os.environ["OPENAI_API_KEY"] = "«abc»"',
    "Client(api_key='«abc»', timeout=3)",
    "Chat(api_key=SecretStr('«abc»'), password=b'«pw»')",
    "serve --api-key «hunter2» --password=«pw» --fast",
    '{"model": "o3", "api_key": "«pw»"}',
    '{"password": "«a\\"b»", "n": 1}',
    json.dumps(json.dumps({"api_key": "@"})).replace("@", "«pw»"),
    f'{{"access_token": "«{RANDOM * 20}»"}}',
    "db:\n  password: «hunter2»\n  user: me",
    "**API key:** «hunter2»",
    f"Authorization: Bearer «{RANDOM}»",
    "{'Authorization': 'Token «hunter2»'}",
    "curl -H 'X-Api-Key: «hunter2»'",
    "Send Basic «dXNlcjpwYXNz» with it.",
    f"ACME_KEY=«{RANDOM}»",
    # Aligned.
    f'api_key{" " * 200}= "«pw»"',
    'api_key\t=\t"«pw»"',
    f"password:{' ' * 30}«hunter2»",
    "api_key:\t«hunter2»",
    "[db]\nuser     = me\npassword = «swordfish»\n",
    "db:\n  POSTGRES_PASSWORD: «swordfish»",
    json.dumps('api_key\t= "@"').replace("@", "«pw»"),
    f"API_KEY     «{RANDOM}»",
    f'#define API_KEY "«{RANDOM}»"',
    f"| api_key | «{RANDOM}» |",
    # Typed.
    'api_key: str = "«pw»"',
    'api_key: str | None = Field(default="«pw»")',
    'def connect(password: Optional[str]="«pw»", user: str = "me"):',
    'const apiKey: string = `«pw»`; var password string = "«pw»"',
    'const API_KEY: &\'static str = r"«pw»"; char password[] = "«pw»";',
    "DECLARE @password NVARCHAR(40) = N'«pw»'",
    '["api_key: «c2VjcmV0MTI=»", "next"]',
    # Assigned otherwise.
    'apiKey := "«pw»"',
    'self._api_key = "«pw»"',
    "API_KEY := «hunter2»\nDB_PASSWORD ?= «hunter3»",
    "['password' => '«pw»', :api_key=>'«pw»']",
    'api_key <- "«pw»"',
    'password = "«correct horse battery staple»"',
    'os.getenv("API_KEY", "«hunter2»")',
    # In commands.
    "curl -u me:«pw» https://h.example",
    "curl -s https://h.example \\\n  --user 'me@example.com:«p w:x»' --proxy-user=me:«pw»",
    "curl -sume:«pw» https://h.example",
    "curl https://h.example -u «hunter2»:",
    json.dumps('curl -u "me:@" -v').replace("@", "«pw»"),
    "mysql -u root -p«pw» shop",
    "CREATE ROLE me LOGIN PASSWORD '«it''s a long one»' VALID UNTIL '2030-01-01';",
    "alter user me with encrypted password\n  '«pw»';",
    "CREATE USER 'me'@'%' IDENTIFIED WITH caching_sha2_password BY '«pw»';",
    "<server><password>«pw»</password></server>",
    f"{ENCRYPTED}«{RANDOM}\n{RANDOM}\nAb==»\n-----END RSA PRIVATE KEY-----",
    f"{ENCRYPTED}«{RANDOM}\n{RANDOM}»".replace("\n", "\\n"),
    f"{ENCRYPTED}«{RANDOM}\n{RANDOM}»".replace("\n", " "),
    f"-----BEGIN PGP PRIVATE KEY BLOCK-----\nVersion: 2\n\n«{RANDOM}\nAb==\n=Cd3f»\n-----END",
]
ORDINARY = [
    "Basic A",
    "Basic council",
    "Basic understanding",
    "Bearer responsible",
    "Say which token = which owner.",
    "Sort with sorted(xs, key=len), say pass=yes to the Bearer responsible. Who?",
    "Password: must be 12 characters. Secret: AES-256. Auth: OAuth2. Credentials: Ph.D.",
    "Authorization: Bearer token, or Authorization: Basic authentication",
    "**Password:** minimum-length rules apply",
    "- **Passwords:** Argon2id hashing. API keys: LastPass or a vault. Password: 12+chars",
    "api_key: <redacted key>",
    "Use the --password flag, or --api-key instead.",
    "client = Client(api_key=api_key, password=pw)",
    'api_key=os.environ["KEY"]; password = input("Password: "); password=self.password',
    "if password == other or token==expected: pass",
    "def login(password: SecretStr, api_key: Optional[str] = None):",
    'print("Password: " + masked + " was given")',
    '{"password": "Rotate it each quarter.", "key": "name", "token": "<eos>"}',
    "api_key=*** password=<password> token=${TOKEN} API_KEY=$API_KEY api_key=YOUR_API_KEY",
    "Incorrect API key provided: sk-proj-********************abcd.",
    "postgresql://user:password@host/db, postgresql://me:***@db and https://me:${PW}@h.example",
    "https://h.example:8080/@me?q=a&key=name",
    "http://localhost:8080/bob@example.com and http://[::1]:80/a@b.example",
    "git+ssh://git@github.com:acme/tool.git@v1 and https://bob@git.example/x",
    "http://registry:5000/image@sha256:0a1b and mailto:bob@example.com",
    "sk-learn-compatible-estimators-v2, risk-assessment-of-Phase2-rollouts",
    "hf_hub_download_with_retry",
    "max_tokens=4096 eos_token=</s> prompt_key=78fb801c7469ef86",
    "PWD=/home/me2/work auth=https://login.example/v2",
    "commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
    "the key 9fceb02d0ae598e95dc970b74767f19372d61af8, and password confidentiality-rules",
    '{"password": "string", "api_key": "string (required)", "access_token": "str | None"}',
    "password: String! and 'password' => 'required|string' and password: VARCHAR(255)",
    'def login(password: str, user: str = "guest"): api_key: str = ""',
    "rules.map(password => password.length); password := req.Password; token <- next(x)",
    'fields = ("password", "confirm_password"); ["password", "address2"]',
    "Password: forgotten\npassword = user.password\napi_key: Any\nType your password: below",
    "Password:\tmust be long\nAPI key:        required",
    "curl -u user:password h; curl -u $USER:$TOKEN h; curl -u me https://h.example",
    "docker run -u 1000:1000 curlimages/curl -u 1000:1000\nsort -u a:b; mysql -u root -p shop",
    "print('Enter the password ' + name + ' now'); CREATE ROLE me PASSWORD '<password>'",
]


@pytest.mark.parametrize("marked", MARKED, ids=lambda marked: marked[:50])
def test_a_credential_is_masked_and_the_text_around_it_stays(marked):
    pieces = marked.replace("»", "«").split("«")
    masked = "***".join(pieces[::2])
    assert Masker().text("".join(pieces)) == masked
    assert Masker().text(masked) == masked


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_text_stays(text):
    assert Masker().text(text) == text


@given(st.text(), st.text())
def test_a_key_is_masked_whatever_stands_around_it(before, after):
    assert RANDOM not in Masker().text(f"{before} {KEY} {after}")


@pytest.mark.parametrize(
    ("value", "masked", "place"),
    [
        ({"a": [{"apiKey": "pw"}]}, {"a": [{"apiKey": "***"}]}, "a[0].apiKey"),
        ({"password": 1234}, {"password": "***"}, "password"),
        ({"api_keys": {"acme": "hunter2"}}, {"api_keys": {"acme": "***"}}, "api_keys.acme"),
        ({"config": {"password": "a b c"}}, {"config": {"password": "***"}}, "config.password"),
        ({"db": {"auth": ["me", "pw"]}}, {"db": {"auth": ["me", "***"]}}, "db.auth[1]"),
        (["--api-key", "pw", "--fast"], ["--api-key", "***", "--fast"], "[1]"),
        ({"name": "X-Api-Key", "value": "pw"}, {"name": "X-Api-Key", "value": "***"}, "value"),
        ({"calls": {KEY: 3}}, {"calls": {"***": 3}}, "calls.***"),
    ],
)
def test_a_field_is_masked_and_named(value, masked, place):
    masker = Masker()
    assert (masker.value(value), masker.places) == (masked, [place])


def test_two_keys_that_are_masked_alike_keep_both_values():
    assert Masker().value({f"{KEY}a": 1, f"{KEY}b": 2}) == {"***": 1, "*** (2)": 2}


def test_ordinary_fields_and_a_writers_own_masks_stay():
    value = {
        "llm_used": {"api_key": "***", "password": "[REDACTED]", "hf_token": None, "token": ""},
        "roles": {"auth": "You review logins", "secret": {"model": "gpt-4o-mini"}},
        "risks": {"password": "Rotate it each quarter.", "credentials": "PhD in physics"},
        "schema": {"password": {"type": "string"}},
        "configuration": {"answer_shape": {"password": "string"}},
        "agents": [{"key": "a"}, {"key": "claude-sonnet-4-5-20250929"}],
        "session_tokens": 500,
        "What is the password": "swordfish",
    }
    masker = Masker()
    assert (masker.value(value), masker.places) == (value, [])


def test_a_credential_that_was_named_once_is_masked_without_its_name():
    masker = Masker()
    masker.value({"api_key": "x!hunter22#", "password": "postgres"})
    assert masker.text("postgres refused x!hunter22#, not hunter22.") == (
        "postgres refused ***, not hunter22."
    )


@pytest.mark.parametrize(
    "piece",
    [
        *("http://h:80/a,", "://a:", "://a:b@", "a@", "key=", "token=a.", "password:", 'key="'),
        *("?key=", "eyJ", "eyJaaaaaaaa.", "sk-", "Bearer ", "\\", "a-", "PRIVATE KEY----- ", "."),
        *(" ", "\t", "key ", "key: str ", "str ", "curl ", " -u", " -u a:", " -u 'a:", "mysql -p"),
        *("password '", "''", "identified with ", "<password>", "PRIVATE KEY-----\nComment: "),
    ],
)
@pytest.mark.parametrize("opening", ["", "https://u:", "password=", "password", "curl "])
def test_the_work_is_linear_in_the_length_of_a_text(opening, piece):
    def seconds(length):
        text = opening + piece * (length // len(piece))
        values = {"token": text, "text": text}
        # timeit holds off the garbage collector, whose pauses are longer than this work.
        return min(
            timeit.repeat(
                lambda: Masker().value(values), timer=time.thread_time, number=1, repeat=3
            )
        )

    # Sixteen times the text would be 256 times the work, if it were quadratic.
    assert seconds(32_000) < 80 * seconds(2_000)

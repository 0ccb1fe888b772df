"""Telling a credential from ordinary text. docs/sharing.md has the same rules in words.

A credential is known by its shape, by its place in a URL or a command, or by its name. The vaguer
the name, the less its value may look like a word. No rule reads a character more than a fixed
number of times, so the time taken is linear in the length of the text.
"""

import base64
import re
import string
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache

from slowtui.store.base.text import Span

MASK = "***"


class Suspicion(IntEnum):
    """How strongly a name suggests that its value is a credential."""

    NONE = 0
    VAGUE = 1
    """A name such as `acme_key`. Only a random-looking value is one."""
    LIKELY = 2
    """A name such as `token`. A value is one unless it reads as words."""
    SURE = 3
    """A name such as `api_key`. Any value is one."""


# Names. These are matched against a name in lower_snake_case.

_OWNERS = (
    "access|secret|private|auth|oauth|session|refresh|bearer|subscription|license|account|client"
    "|service|master|hf|hub|github|openai|anthropic|google|gemini|azure|aws|openrouter"
)
_CREDENTIAL_NOUN = (
    r"(pass(word|wd|phrase)|api_?(key|token)|(^|_)(client|app|api|jwt)_?secret"
    rf"|(^|_)({_OWNERS})_?(key|token))s?"
)
_NAMES = {
    Suspicion.NONE: re.compile(
        r"_(env|var|variable|file|path|dir|name|url|type|method|policy|limit|count|length)$"
        r"|(^|_)(prompt|config|configuration|cache|dataset|idempotency|public)_key$"
    ),
    Suspicion.SURE: re.compile(rf"{_CREDENTIAL_NOUN}$|^x_\w+_(key|token)$"),
    Suspicion.LIKELY: re.compile(
        rf"{_CREDENTIAL_NOUN}_|(^|_)(secrets?|credentials?|authorization|cookies?)$"
        r"|^(token|auth|bearer|jwt|pwd)$"
    ),
    Suspicion.VAGUE: re.compile(r"(^|_)(keys?|token|pass|pwd|pat|auth)$"),
}
_IN_EVERY_NAME = (
    *(b"key", b"token", b"pass", b"pwd", b"secret", b"auth", b"credential", b"cookie"),
    *(b"bearer", b"jwt", b"_pat", b"-pat", b"sig=", b"signature="),
)
_IDENTIFIER = re.compile(r"[\w.-]{1,80}( [\w-]{1,20}){0,2}")
_IN_A_QUERY = ("key", "sig", "signature", "x-amz-signature", "x-goog-signature")

# Values.

_PLACEHOLDER = re.compile(
    r"|<.*>|\[[A-Za-z _]*\]|\$?\{.*\}|\$\(.*\)|\$[A-Z_]+|%(s|\w+%)|[xX*•.…]+|.*(\*{3}|\.{3}|…).*"
    r"|(?i:none|null|true|false|empty|redacted|oauth[\d.]*|(sk-)?your[_ -][a-z_ -]*)"
)
_TEXT_TYPE = r"(?:secret)?(?:string|str|bytes)|text|n?(?:var)?char"
_SCHEMA_WORD = (
    rf"{_TEXT_TYPE}|integer|int|number|boolean|bool|uuid|any|null|none"
    r"|required|optional|nullable|hashed|encrypted"
)
_SCHEMA = re.compile(rf"(?i)(?:(?:{_SCHEMA_WORD})\b(?:\([0-9]++\))?[ ,|?!()\[\]]*+)++")
"""What a schema says of a field, such as `string (required)` or `VARCHAR(255)`."""
_SCHEME = r"(?i:bearer|basic|token) "
_WORDS = re.compile(r"(?:(?:[A-Z]?[a-z]++|[A-Z]++|[0-9]{1,4}+)(?:[-_./+]++|\Z))++")
_ONE_PIECE = re.compile(r"[!-~]{7,}|[\w-]++=[^\s;]*+(?:; [^\s;]++)++")  # the latter is a cookie
_LOCATION = re.compile(r"\w+://.*|[~.]*(/[\w.-]{1,15}+)++/?")
_LONG_RUN = re.compile(r"[A-Za-z0-9+]{16,}")
_SENTENCE = re.compile(r"\S+ \S+ \S")

# Text. A word may also begin after an escape, as in JSON's `\nsk-…` or a URL's `%3Dsk-…`.

_ID_OR_TIME = re.compile(r"[0-9a-fTZ:.+-]*+")
_KEY_PREFIXES = (
    *("sk-", "sk_live_", "AIza", "ya29.", "hf_", "gsk_", "xai-", "pplx-", "nvapi-", "r8_"),
    *("lsv2_", "tvly-", "glpat-", "xoxb-", "xoxp-"),
    *("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),
)
_START = r"(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%3D|%20)"
_VENDOR_KEY = re.compile(
    rf"(?:{_START})(?:{'|'.join(map(re.escape, _KEY_PREFIXES))})[A-Za-z0-9_-]{{20,}}"
)
_LINE_BREAK = r"(?:\s|\\++[nr])++"
_BASE64 = r"[A-Za-z0-9+/=]"
_KEY_HEADER = r"(?:Proc-Type|DEK-Info): ?[\w,-]++|(?:Version|Comment): [^\n\\]{0,100}+"
_SHAPES = (
    re.compile(r"(?P<secret>A[KS]IA(?<![A-Z0-9]{5})[A-Z0-9]{16})\b"),  # an AWS key's id
    re.compile(r"(?P<secret>eyJ(?:(?!eyJ)[\w-]){8,}+\.eyJ[\w-]++\.[\w-]++)"),  # a JSON web token
    re.compile(
        rf"PRIVATE KEY(?: BLOCK)?-----{_LINE_BREAK}(?:(?:{_KEY_HEADER}){_LINE_BREAK}){{0,4}}+"
        rf"(?P<secret>{_BASE64}{{16,}}+"
        rf"(?:{_LINE_BREAK}(?:{_BASE64}{{16,}}+|{_BASE64}++(?={_LINE_BREAK}(?:-----|=))))*+)"
    ),
)
_PROXY = re.compile(r"[\w.-]++:(?P<secret>[^\s/@]++)@[\w.-]++:[0-9]++")
_BEARER = re.compile(r"[Bb]earer (?P<secret>[\w+/=~-]++(?:\.[\w+/=~-]++)*+)")
_BASIC = re.compile(r"Basic (?P<secret>(?:[A-Za-z0-9+/]{4})++(?:[A-Za-z0-9+/]{2,3}={1,2})?)")

_USER = r"[^\s/?#:\"\[\\]"
_NO_PORT = r"(?![0-9]{1,5}[/?#,;')])"
_BEFORE_NEXT_URL = r"(?:(?!://|\\n)[^\s\"])"
_LOGINS = (
    # Passwords are often pasted in unescaped. One ends at the first @ before a full host name,
    rf"(?:(?!@){_USER})*+:{_NO_PORT}(?P<a>{_BEFORE_NEXT_URL}+?)@(?=[\w-]++[.:][\w.:-]++(?!@))",
    # or else at the last @.
    rf"(?:(?!@){_USER})*+:{_NO_PORT}(?P<b>{_BEFORE_NEXT_URL}+)@",
    # What begins like a port is a password too, if a host follows at once.
    r"(?!localhost)\w++:(?P<c>[0-9]++[/?#,;][^\s/@=\"]++)@(?=[\w-]++\.[A-Za-z])",
    rf"{_USER}++:(?P<d>[^\s/\"@]++)@",  # the user is an e-mail address
    rf"(?P<token>{_USER}+):?@",
)
_LOGIN = re.compile(rf"://(?:{'|'.join(_LOGINS)})")

_CURL = re.compile(r"curl(?:\.exe)? (?:\\\r?\n|[^\n])*+")
_CURL_LOGIN = re.compile(
    r" (?:-[a-zA-Z]{0,4}?[uU] *+|--(?:proxy-)?user[ =] *+)(?P<quote>\\{0,8}+[\"'])?+"
    r"(?P<user>[^\s:\"']*+):(?P<secret>(?(quote)(?:(?!(?P=quote)).){0,400}+|[^\s\"'`\\]*+))"
)
_MYSQL = re.compile(r"mysql(?:dump|admin)? (?:\\\r?\n|[^\n|;&])*+")
_MYSQL_PASSWORD = re.compile(r" -p[\"']?(?P<secret>[^\s\"'`\\]++)")
_SQL_OR_XML = (
    re.compile(
        r"(?i)(?:password(?:\s++|\()|identified\s++(?:with\s++\w++\s++)?by\s++)[EN]?'"
        r"(?P<secret>(?![\s),;.])(?:[^'\n]|''){1,400}+)'"
    ),
    re.compile(r"(?i)<(?:password|api[_-]?key)>(?P<secret>[^<>\s]++)</"),
)

_GAP = r"(?:[ \t]|\\{1,4}+t)*+"
_TYPE = (  # as in `: Optional[str]`, `: &'static str` or ` VARCHAR(40)`
    rf"[: \t]{_GAP}(?:As )?(?:[\w.]{{1,20}}+[\[<]){{0,2}}+&?(?:'static )?"
    rf"(?i:{_TEXT_TYPE}|final|any)\b(?:\(\w{{1,4}}\))?(?:, None)?[\w|?\[\]<> ]{{0,20}}+"
)
_OPENS_A_STRING = r"(?:[bruEN]|(?:SecretStr|String::from|Field)\((?:default=)?)?"
_SIGNS = (
    rf"{_TYPE}{_GAP}=(?={_GAP}{_OPENS_A_STRING}\\*+[\"'`])",
    rf"(?:(?!\\++t)[\\\"'\[\]*]){{0,8}}+{_GAP}(?:=>|<-|[:?]=|[:=](?![=:]))(?:\*\* )?",
    r"(?(option) (?!-)|(?!))",
    r"(?P<comma>\\{0,8}+[\"'],(?= ?\\{0,8}+[\"']))",  # as in `getenv("API_KEY", "…")`
    rf"(?P<column>[ \t]{_GAP}\|?(?={_GAP}[\"'`]?[\w+/.~-]{{16}}))",  # as in a table
)
_NAME = re.compile(
    r"(?:(?<![A-Za-z0-9_\\-])|(?<=\\[nrt]))"
    r"(?P<name>(?P<option>--)?(?i:api )?_{0,2}[A-Za-z][A-Za-z0-9_-]{1,60}+)"
    rf"(?P<sign>(?:{'|'.join(_SIGNS)}){_GAP})"
)
_QUOTED = re.compile(
    rf"{_OPENS_A_STRING}(?P<quote>\\*+[\"'`])(?:{_SCHEME})?"
    r"(?P<secret>(?:(?!(?P=quote))(?:\\.|.)){0,400}+)(?P=quote)"
)
_BARE = re.compile(rf"(?:\\*+[\"'`])?(?:{_SCHEME})?(?P<secret>[^\s\"'`\\;]*+)")
_BARE_IN_A_QUERY = re.compile(r"(?P<secret>[^\s\"'`\\&#)]*+)")
_IN_A_NAME = f"{string.ascii_letters}{string.digits}_-"
_LONGEST_NAME = 70  # characters
_JUDGED_BY = 200  # characters at the start of a value
_AFTER_A_CUT = re.compile(r"\S{0,4000}+(?:\s++\S{1,200}+){0,6}")  # enough to know a credential by
_CODE = re.compile(
    r"[A-Za-z_.]*+[(\[{]|[A-Za-z_.]++[,)]"  # a call or an index; a keyword argument
    r"|(?:self|args|cfg|config|settings)\.|Secret(?:Str|Bytes)|<[\w ]++>"
)
_HEADING = re.compile(r"[A-Z][A-Za-z ]*+[*:]++ [A-Z][A-Za-z0-9]{1,14} [a-z]")
"""A heading with prose after it, as in `Passwords: Argon2id with a salt`."""
_LAST_WORD = re.compile(r"[\w-]++ *+(?:[\r\n]|\\[rn]|\Z)")
_STANDS_FOR_A_PASSWORD = ("password", "passwd", "pass", "pwd")


def suspicion_of(name: str) -> Suspicion:
    """What a key's name suggests. One that is a sentence, such as a question, suggests nothing."""
    return _suspicion_of(name) if _IDENTIFIER.fullmatch(name) else Suspicion.NONE


@lru_cache(maxsize=4096)
def _suspicion_of(name: str) -> Suspicion:
    words = re.sub(r"(?<=[a-z])(?=[A-Z])|[^A-Za-z]+", "_", name).lower().strip("_")
    return next((level for level, names in _NAMES.items() if names.search(words)), Suspicion.NONE)


def is_credential(value: str, suspicion: Suspicion, *, in_settings: bool = False) -> bool:
    """Whether a value under a suspect name is a credential.

    Outside settings, a sentence under `password` is about passwords, and is not one.
    """
    if suspicion is Suspicion.NONE:
        return False
    value = re.sub(rf"\A{_SCHEME}", "", value.strip())
    if _PLACEHOLDER.fullmatch(value) or _SCHEMA.fullmatch(value):
        return False
    if suspicion is Suspicion.SURE:
        return in_settings or not _SENTENCE.match(value)
    if _WORDS.fullmatch(value) or _LOCATION.fullmatch(value) or not _ONE_PIECE.fullmatch(value):
        return False
    return suspicion is Suspicion.LIKELY or _looks_random(value)


def find_credentials(text: str) -> list[Span]:
    """Where they are in a text, in order. Rules may overlap, and so may their spans."""
    if _ID_OR_TIME.fullmatch(text):  # every record has several, and no rule could match one
        return []
    lowered = text.encode("ascii", "replace").lower()  # one byte for each character
    in_urls = (span for _, span in _logins(text))
    return sorted(
        {*_by_shape(text), *in_urls, *_in_commands(text, lowered), *_by_name(text, lowered)}
    )


def cut_safely(text: str, length: int) -> str:
    """The start of a text, ending before any credential that the cut would hide from the rules."""
    start, rest = text[:length], _AFTER_A_CUT.match(text, length)
    if len(text) <= length or not rest:
        return start
    begun = [span for span in find_credentials(start + rest[0]) if span[0] < length]
    hidden = set(begun).difference(find_credentials(start)) if begun else ()
    return cut_safely(text, min(hidden)[0]) if hidden else start


def without_logins(text: str) -> str:
    """The text with no `user:password@` in its URLs."""
    return replace_spans(text, [login for login, _ in _logins(text)], "")


def replace_spans(text: str, spans: list[Span], replacement: str) -> str:
    """The spans are in order. Those that overlap are replaced as one."""
    pieces, done = [], 0
    for start, end in spans:
        if start >= done:
            pieces += [text[done:start], replacement]
        done = max(done, end)
    return "".join([*pieces, text[done:]])


def _looks_random(value: str) -> bool:
    """Whether it is one token, with sixteen letters and digits in a row."""
    is_token = re.fullmatch(r"[\w+/=.~-]+", value)
    runs = _LONG_RUN.findall(value) if is_token else []
    return any(not run.isalpha() and not run.isdigit() for run in runs)


def _by_shape(text: str) -> Iterator[Span]:
    # One character is found much faster than several, and prose seldom has a `_`.
    if any(prefix[-1] in text and prefix in text for prefix in _KEY_PREFIXES):
        for found in _VENDOR_KEY.finditer(text):
            mixed = all(re.search(kind, found[0]) for kind in ("[a-z]", "[A-Z]", "[0-9]"))
            if mixed or _LONG_RUN.search(found[0]):  # unlike `sk-learn-and-its-estimators`
                yield found.span()
    for shape in _SHAPES:
        yield from (found.span("secret") for found in shape.finditer(text) if MASK not in found[0])
    if (proxy := _PROXY.fullmatch(text)) and MASK not in text:
        yield proxy.span("secret")
    for found in _BEARER.finditer(text) if "earer " in text else ():
        if len(found["secret"]) >= 16 and is_credential(found["secret"], Suspicion.LIKELY):
            yield found.span("secret")
    for found in _BASIC.finditer(text):
        if len(found["secret"]) % 4 == 0 and _is_user_and_password(found["secret"]):
            yield found.span("secret")


def _is_user_and_password(encoded: str) -> bool:
    return bool(re.fullmatch(rb"[\w.@-]{2,}:[ -~]{2,}", base64.b64decode(encoded)))


def _logins(text: str) -> Iterator[tuple[Span, Span]]:
    """Each URL's whole `user:password@`, and the secret within it."""
    for found in _LOGIN.finditer(text):
        group = found.lastgroup or 0
        suspicion = Suspicion.LIKELY if group == "token" else Suspicion.SURE
        if _is_a_password(found[group], suspicion):
            yield (found.start() + len("://"), found.end()), found.span(group)


def _is_a_password(value: str, suspicion: Suspicion = Suspicion.SURE) -> bool:
    is_an_example = value.lower() in _STANDS_FOR_A_PASSWORD
    return not is_an_example and is_credential(value, suspicion, in_settings=True)


def _in_commands(text: str, lowered: bytes) -> Iterator[Span]:
    """Passwords that are given to curl or mysql, set in SQL, or held by an XML element."""
    for command in _CURL.finditer(text):
        for found in _CURL_LOGIN.finditer(text, *command.span()):
            if not found["secret"] and _is_a_password(found["user"], Suspicion.LIKELY):
                yield found.span("user")  # a token in place of the user
            elif _is_a_password(found["secret"]) and not found["user"].isdigit():  # not a uid
                yield found.span("secret")
    candidates = [
        found
        for command in _MYSQL.finditer(text)
        for found in _MYSQL_PASSWORD.finditer(text, *command.span())
    ]
    if b"password" in lowered or b"identified" in lowered or b"<api" in lowered:
        candidates += (found for pattern in _SQL_OR_XML for found in pattern.finditer(text))
    yield from (found.span("secret") for found in candidates if _is_a_password(found["secret"]))


def _by_name(text: str, lowered: bytes) -> Iterator[Span]:
    """Named values, as in `name=value`, `"name": "value"`, `Name: value` and `--name value`."""
    position = 0
    for hint in sorted(_within_names(lowered)):
        if hint >= position and (named := _name_at(text, hint)):
            position = named.end()
            if span := _value_after(named):
                yield span
                position = span[1]


def _within_names(lowered: bytes) -> Iterator[int]:
    """Where a credential's name could be. Looking for each word is faster than one pattern."""
    for word in _IN_EVERY_NAME:
        position = lowered.find(word)
        while position >= 0:
            yield position
            position = lowered.find(word, position + 1)


def _name_at(text: str, position: int) -> re.Match[str] | None:
    """The name that this character is part of, if a sign follows it."""
    earliest = max(0, position - _LONGEST_NAME)
    start = earliest + len(text[earliest:position].rstrip(_IN_A_NAME))
    if text.endswith("\\", 0, start):  # the `n` of `\n` is no part of it
        start += 1
    elif text.endswith(("API ", "Api ", "api "), 0, start):
        return _NAME.match(text, start - len("API ")) or _NAME.match(text, start)
    return _NAME.match(text, start)


def _value_after(named: re.Match[str]) -> Span | None:
    text, name, start = named.string, named["name"], named.end()
    in_a_query = named["sign"] == "=" and text.endswith(("?", "&", "&amp;"), 0, named.start())
    suspicion = _suspicion_before_sign(named)
    if in_a_query and name.lower() in _IN_A_QUERY:
        suspicion = Suspicion.LIKELY
    if suspicion is Suspicion.NONE:
        return None
    if quoted := _QUOTED.match(text, start):
        is_phrase = "=" in named["sign"]  # `password='two or three words'`
        is_secret = is_credential(quoted["secret"], suspicion, in_settings=is_phrase)
        return quoted.span("secret") if is_secret else None

    pattern = _BARE_IN_A_QUERY if in_a_query else _BARE
    value = _bare_value(pattern, text, start, start + _JUDGED_BY)[0]
    is_assigned = named["sign"] == "=" or _is_a_line_of_settings(named)
    if not is_assigned and suspicion is not Suspicion.VAGUE:
        suspicion = Suspicion(suspicion - 1)  # with a colon or a space, it may well be prose
    is_a_name = _WORDS.fullmatch(value) and suspicion_of(value)  # `api_key=api_key`
    if (
        is_a_name
        or _HEADING.match(text, named.start())
        or _CODE.match(text, start, start + _JUDGED_BY)
    ):
        return None
    return (
        _bare_value(pattern, text, start, len(text))[1] if is_credential(value, suspicion) else None
    )


def _suspicion_before_sign(named: re.Match[str]) -> Suspicion:
    """What a name suggests, given the sign that follows it.

    A comma or a mere gap says less than `=` that what follows is the name's value.
    """
    suspicion = suspicion_of(named["name"])
    if named["comma"]:
        opens_a_call = named.string.endswith(('("', "('", '(\\"'), 0, named.start())
        return min(suspicion, Suspicion.LIKELY) if opens_a_call else Suspicion.NONE
    if named["column"]:
        return Suspicion.VAGUE if suspicion is Suspicion.SURE else Suspicion.NONE
    return suspicion


def _is_a_line_of_settings(named: re.Match[str]) -> bool:
    """As in YAML or INI: the name and one word have a line to themselves."""
    text, name = named.string, named["name"]
    before = text[max(0, named.start() - _JUDGED_BY) : named.start()].rstrip(" \t")
    begins_a_line = not before or before.endswith(("\n", "\\n"))
    is_a_heading = name.istitle() or " " in name
    return begins_a_line and not is_a_heading and bool(_LAST_WORD.match(text, named.end()))


def _bare_value(pattern: re.Pattern[str], text: str, start: int, end: int) -> tuple[str, Span]:
    """A value without quotes, less any punctuation that closes its sentence or its brackets."""
    found = pattern.match(text, start, end)
    assert found, "these patterns match the empty text"
    value = found["secret"]
    if not _PLACEHOLDER.fullmatch(value):
        value = value.rstrip(".,:)]}")
    return value, (found.start("secret"), found.start("secret") + len(value))

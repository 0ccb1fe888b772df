"""What the keys of a log are usually called. Everything that a draft knows by name is here."""

import re
from functools import lru_cache

Words = frozenset[str]


def _words(text: str) -> Words:
    """Each word, and its plural."""
    return frozenset(word + ending for word in text.split() for ending in ("", "s", "es"))


SPEAKER = _words(
    "speaker agent debater debator solver player participant panelist juror member expert"
    " sender author actor bot character"
)
MAYBE_SPEAKER = (
    *("name", "persona", "candidate", "role", "side", "from"),
    *("node", "model", "provider", "stance", "who", "team", "perspective"),
)
"""Fields that name a speaker only if they differ between messages, the likeliest first."""
OF_A_NAME = _words("id name role label key type index idx number num")
"""What may follow `agent` in the name of a field that holds one."""
HOLDS_A_NAME = SPEAKER | {"metadata", "meta"}
"""Objects in a message, in which its speaker's name may be."""
CHAT_ROLES = frozenset({"system", "user", "human", "assistant", "tool", "developer"})

SAID = _words(
    "content text message msg response reply replies argument arg speech utterance statement"
    " output completion draft solution proposal opinion contribution comment"
)
THOUGHT = _words("reasoning rationale analysis explanation justification answer position case")
"""These hold a message where nothing that is `SAID` does."""

OPENING = _words("initial opening first original independent")
CLOSING = _words("final closing last concluding")
MIDDLE = _words("rebuttal counter counterargument revised revision refined refinement updated")
PHASE = OPENING | MIDDLE | CLOSING
ROUND = _words("round turn phase stage iteration exchange")
CONVERSATION = ROUND | _words("transcript history conversation dialogue debate discussion log")
LISTS_TURNS = CONVERSATION | {word for word in SAID if word.endswith("s")}

PROMPT = _words(
    "prompt instruction system input request context template persona description desc profile"
    " config configuration setting schema document passage background personality bio backstory"
)
INSTRUCTION = re.compile(r"\s*(You(?: are|'re) (?:an? |the |[A-Z])|Your (?:role|task) is|你是)")
"""How a prompt begins, wherever it is kept."""
ASIDE = _words(
    "judge judgment judgement jury verdict review reviewer feedback evaluation assessment score"
    " vote ranking preference summary summaries summarization memory memories"
    " baseline single direct critique evidence error metric thought thinking scratchpad"
)
"""Remarks on a debate, and things that are kept beside it."""

QUESTION = (
    *("question", "topic", "problem", "motion", "claim", "query", "proposition", "resolution"),
    *("dilemma", "scenario", "issue", "thesis", "task", "prompt"),
    *("instruction", "title", "subject", "concept", "input", "source"),
    *("tema", "pregunta", "pergunta", "sujet", "thema", "frage", "辩题", "问题", "主题"),
)
"""The likeliest first."""
TASKS = _words("result debate task question problem item sample example record run session data")

_SIDES = (
    "pro|con|affirmative|negative|aff|neg|proponent|opponent|proposition|opposition|for|against"
    "|supporter|opposer|proposer|advocate|skeptic|critic|prosecutor|prosecution|defense|defence"
    "|defender|challenger|bull|bear|optimist|pessimist"
)
_NUMBERED = "|".join(sorted(SPEAKER | {"model", "llm", "ai", "side", "team"}))
# The ends of a word, in snake_case or camelCase.
_START = r"(?-i:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))"
_END = r"(?-i:(?![a-z0-9]|[A-Z]{2}))"
NUMBERED_SPEAKER = re.compile(
    rf"{_START}(?:{_NUMBERED})[ _-]?({_START}[a-z]|\d+){_END}", re.IGNORECASE
)
"""Such as `agent_a` or `Debater 2`. Its group is the letter or number."""
SIDE = re.compile(rf"{_START}({_SIDES}|[a-d]){_END}", re.IGNORECASE)
MODEL = re.compile(
    r"gpt|claude|gemini|gemma|llama|mistral|mixtral|qwen|deepseek|grok|palm|openai|anthropic",
    re.IGNORECASE,
)
ROUND_NUMBER = re.compile(
    rf"{_START}((?:round|turn|iteration|step|r)[ _-]?)\d+(?!\d)", re.IGNORECASE
)

WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_A-Za-z]+")


@lru_cache(4096)
def words_of(key: str) -> Words:
    """The words of `speechText`, `speech_text` or `Speech text`, in lower case."""
    return frozenset(word.lower() for word in WORD.findall(key))


def snake_case(key: str) -> str:
    return "_".join(WORD.findall(key)).lower()

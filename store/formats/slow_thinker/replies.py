"""Proposals, votes and analyses, each with its calls, from their stored records.

The reference leaves the shape of `llm_used` open. The writer calls its models through LangChain, so
the spellings are those of `init_chat_model` and of the chat models' own fields.
"""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache, partial
from itertools import zip_longest
from typing import Any, Generic, NamedTuple, TypeVar
from urllib.parse import urlsplit

from slowtui.store.base.errors import RefusedError
from slowtui.store.base.ids import normal_id
from slowtui.store.base.jsontext import Json, as_text, decode, pretty
from slowtui.store.formats.slow_thinker import records, sections
from slowtui.store.formats.slow_thinker.stored import RAW_FIELDS, is_raw_field
from slowtui.store.model.agent import Agent, Llm
from slowtui.store.model.call import Call, Role, Tokens
from slowtui.store.model.place import Place
from slowtui.store.model.problem import Problem
from slowtui.store.model.records import Analysis, Exchange, Proposal, Reply, Step, Steps, Vote

# Of each, the first that has a value counts. Bedrock's `provider` is the model's maker.
_PROVIDER = ("model_provider", "provider")
_MODEL = ("model", "model_name", "model_id", "azure_deployment", "deployment_name")
_URL = (
    *("base_url", "api_base", "openai_api_base", "anthropic_api_url"),
    *("azure_endpoint", "endpoint_url", "endpoint"),
)
_NESTED = ("settings", "kwargs", "model_kwargs", "extra_body")
_BEARS_ON_PRICE = frozenset((*_URL, *_NESTED, "service_tier", "speed"))
_TIER = "auto|default|flex|priority|scale|standard|on_demand|batch|ultrafast|fast"
_JOINED_TIERS = re.compile(rf"(?:{_TIER})+?({_TIER})")

# Only these open a `provider:model`. Other colons are part of a name, as in `gemma3:27b`.
_LANGCHAIN_PROVIDERS = frozenset(
    """
    anthropic anthropic_bedrock azure_ai azure_openai baseten bedrock bedrock_converse
    bedrock_mantle_anthropic bedrock_mantle_openai cohere deepseek fireworks
    google_anthropic_vertex google_genai google_vertexai groq huggingface ibm langsmith litellm
    meta mistralai nvidia ollama openai openrouter perplexity together upstage xai
    """.split()  # noqa: SIM905 - easier to read than thirty quoted names
)


def read_llm(value: Any) -> Llm:
    """Read an object, that object as JSON text, or a name in a string. This never raises."""
    if isinstance(value, str) and value.lstrip().startswith("{"):
        try:
            value = decode(value)
        except RefusedError:
            return Llm(settings={"llm_used": value})
    if isinstance(value, str):
        return _from_name(value.strip())
    if isinstance(value, dict):
        return _from_object(value)
    return Llm() if value is None else Llm(settings={"llm_used": value})


def read_tier(value: Any) -> str | None:
    """The tier that served a call.

    LangChain joins the texts of a stream's chunks, as in `defaultdefault`. The last one counts.
    """
    tier = as_text(value)
    joined = _JOINED_TIERS.fullmatch(tier)
    return joined[1] if joined else tier or None


@lru_cache(maxsize=256)
def _from_name(name: str) -> Llm:
    """`provider:model`, `provider/model`, or a model alone."""
    provider, model = _split_at_colon(name)
    if not provider:
        before, slash, after = name.partition("/")
        if slash and ":" not in before:
            provider, model = before, after
    return Llm(provider or None, model or None)


def _from_object(stored: Json) -> Llm:
    settings = dict(stored)
    provider, model = _take(settings, _PROVIDER), _take(settings, _MODEL)
    if ":" in model:
        prefix, rest = _split_at_colon(model)
        if not provider or prefix.lower() == provider.lower():
            provider, model = provider or prefix, rest
    if _BEARS_ON_PRICE.isdisjoint(settings):
        return Llm(provider or None, model or None, settings)

    flat = dict(settings)
    for name in _NESTED:
        if isinstance(nested := settings.get(name), dict):
            flat |= {key: item for key, item in nested.items() if flat.get(key) is None}
    url = _take(flat, _URL)
    # Anthropic's fast mode is priced like a tier, and is asked for beside one.
    tier = "fast" if flat.get("speed") == "fast" else _take(flat, ("service_tier",))
    address = _address(url) if url else None
    return Llm(provider or None, model or None, settings, address, tier or None)


def _take(settings: Json, names: tuple[str, ...]) -> str:
    """Remove the first of these settings that has a value, and return it as text."""
    for name in names:
        if name in settings and (text := as_text(settings[name]).strip()):
            del settings[name]
            return text
    return ""


def _split_at_colon(name: str) -> tuple[str, str]:
    prefix, colon, rest = name.partition(":")
    if colon and prefix.strip().lower().replace("-", "_") in _LANGCHAIN_PROVIDERS:
        return prefix.strip(), rest.strip()
    return "", name


@lru_cache(maxsize=256)
def _address(url: str) -> str:
    """The host in a base URL. An unreadable URL still shows that the provider was not called."""
    try:
        parts = urlsplit(url if "://" in url else f"//{url}")
    except ValueError:
        return "unknown"
    return (parts.netloc.rpartition("@")[2].lower() or "unknown") + parts.path.rstrip("/")


T = TypeVar("T")

_STEP_FIELDS = records.StepRecord.__annotations__.keys()


class Valid(NamedTuple, Generic[T]):
    """A record that passed validation."""

    fields: T
    stored: Json
    where: str
    """How a problem names it, such as "proposal 2 of 6"."""


def read_proposal(record: Valid[records.ProposalRecord], agents: Mapping[str, Agent]) -> Proposal:
    fields, stored, _ = record
    return Proposal(
        id=fields["proposal_id"],
        agent=agents[fields["proposing_agent_id"]],
        agent_label=fields["proposing_agent_id"],
        round=fields["round_number"],
        available=fields.get("source_proposal_ids") or (),
        llm=read_llm(stored.get("llm_used")),
        saved_at=fields.get("timestamp"),
        stored=stored,
        read_steps=partial(_proposal_steps, record),
        read_exchanges=partial(_own_exchange, stored),
        describe=partial(sections.of_proposal, stored),
    )


def read_vote(record: Valid[records.VoteRecord], voters: Mapping[str, Agent], round_: int) -> Vote:
    fields, stored, _ = record
    choice = normal_id(stored.get("voted_proposal_id"))
    return Vote(
        id=fields["vote_id"],
        voter=voters[fields["voting_agent_id"]],
        voter_label=fields["voting_agent_id"],
        round=round_,
        picks=(choice,) if choice else (),
        justification=fields.get("justification") or "",
        llm=read_llm(stored.get("llm_used")),
        saved_at=fields.get("timestamp"),
        stored=stored,
        read_exchanges=partial(_own_exchange, stored),
        describe=partial(sections.of_vote, stored),
    )


def read_analysis(record: Valid[records.AnalysisRecord]) -> Analysis:
    fields, stored, _ = record
    return Analysis(
        id=fields["analysis_id"],
        content=stored.get("content"),
        llm=read_llm(stored.get("llm_used")),
        saved_at=fields.get("created_at"),
        stored=stored,
        read_exchanges=partial(_analysis_exchanges, record),
        describe=partial(sections.of_analysis, stored),
    )


def proposal_call(proposal: Proposal, info: records.CallInfo | None) -> Call:
    stored = proposal.stored.get("llm_call_info")
    stage = f"round {proposal.round}"
    return _call(proposal, info or {}, stored, "agent", stage, proposal.round, proposal.agent)


def vote_call(vote: Vote, info: records.CallInfo | None) -> Call:
    stored = vote.stored.get("llm_call_info")
    return _call(vote, info or {}, stored, "voter", "vote", vote.round, vote.voter)


def analysis_calls(analysis: Analysis, infos: list[records.AnalystCall] | None) -> Iterator[Call]:
    """The calls of an analysis. One that lists none still took one."""
    if not infos:
        yield _call(analysis, {}, None, "analyst", "analysis")
    for position, info in enumerate(infos or ()):
        stage = f"analysis: {name}" if (name := info.get("call")) else "analysis"
        stored = analysis.stored["llm_calls"][position]
        yield _call(analysis, info, stored, "analyst", stage, position=position)


def read_steps(fields: records.StepsRecord, stored: Json) -> tuple[Step, ...]:
    """The steps of a plan or of a proposal's content, once they have been validated."""
    return tuple(map(_step, fields.get("steps") or (), stored.get("steps") or ()))


def _step(fields: records.StepRecord, stored: Json) -> Step:
    unknown = None
    if len(stored) > len(fields):
        unknown = {name: value for name, value in stored.items() if name not in _STEP_FIELDS}
    return Step(
        normal_id(fields["step_id"]),
        fields.get("title") or "",
        fields.get("description") or "",
        tuple(map(normal_id, fields.get("dependencies") or ())),
        unknown,
    )


def _proposal_steps(record: Valid[records.ProposalRecord]) -> Steps:
    fields, complaint = records.validate(records.ProposalStepsRecord, record.stored)
    if complaint:
        place = Place(record_id=record.fields["proposal_id"])
        return Steps(damage=Problem("damage", record.where, complaint, place, record.stored))
    return Steps(read_steps(fields["proposal_content"], record.stored["proposal_content"]))


def _call(
    reply: Reply,
    info: records.CallInfo,
    stored: Any,
    role: Role,
    stage: str,
    round_: int | None = None,
    agent: Agent | None = None,
    position: int = 0,
) -> Call:
    tokens = Tokens(
        info.get("input_tokens"),
        info.get("output_tokens"),
        info.get("total_tokens"),
        info.get("reasoning_tokens"),
        info.get("cached_input_tokens"),
        info.get("cache_write_tokens"),
        info.get("cache_write_1h_tokens"),
    )
    return Call(
        record_id=reply.id,
        role=role,
        stage=stage,
        round=round_,
        agent=agent,
        llm=reply.llm,
        # The writer stores zeros where the provider reported nothing.
        tokens=tokens if any(tokens) else Tokens(),
        seconds=info.get("duration_seconds"),
        started_at=info.get("started_at"),
        finished_at=info.get("finished_at"),
        saved_at=reply.saved_at,
        service_tier=read_tier(info.get("service_tier")),
        position=position,
        describe=partial(sections.of_call, stored),
    )


def _own_exchange(stored: Json) -> list[Exchange]:
    prompt, response = map(stored.get, RAW_FIELDS)
    return [_exchange(prompt, response)]


def _analysis_exchanges(record: Valid[records.AnalysisRecord]) -> list[Exchange]:
    """An analysis's raw exchanges: in each call, a list, one text, or any field named `raw…`."""
    stored = record.stored
    names = [call.get("call") or "" for call in record.fields.get("llm_calls") or ()]
    found = []
    for position, name in enumerate(names):
        prompt, response = map(stored["llm_calls"][position].get, RAW_FIELDS)
        if prompt is not None or response is not None:
            found.append(_exchange(prompt, response, name, position))

    sides = [side if isinstance(side, list) else [side] for side in map(stored.get, RAW_FIELDS)]
    pairs = [pair for pair in zip_longest(*sides) if pair != (None, None)]
    one_for_each_call = len(pairs) == len(names)
    for position, (prompt, response) in enumerate(pairs):
        if one_for_each_call:
            found.append(_exchange(prompt, response, names[position], position))
        else:
            found.append(_exchange(prompt, response))

    for name, value in stored.items():
        if is_raw_field(name) and name not in RAW_FIELDS and value is not None:
            found.append(Exchange(None, _as_shown(value), name, fields=(name, name)))
    return found


def _exchange(prompt: Any, response: Any, label: str = "", call: int | None = None) -> Exchange:
    return Exchange(_as_shown(prompt), _as_shown(response), label, call, RAW_FIELDS)


def _as_shown(side: Any) -> str | None:
    return side if side is None or isinstance(side, str) else pretty(side)

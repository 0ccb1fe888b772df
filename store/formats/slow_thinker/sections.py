"""All that a record holds beyond the model of a run, unknown fields included, titled for people."""

from typing import Any

from slowtui.store.base.jsontext import Json, as_text
from slowtui.store.base.times import parse_time
from slowtui.store.formats.slow_thinker import records
from slowtui.store.formats.slow_thinker.rules import settings_of
from slowtui.store.formats.slow_thinker.stored import RAW_FIELDS, StoredTask, is_raw_field
from slowtui.store.model.head import Head
from slowtui.store.model.records import Section

_VERSIONS = ("package_version", "executor_version", "trace_version")
_REPLY = ("llm_used", *RAW_FIELDS)

# The documented fields of each record: those that are validated, and those of any shape.
_PROMPT = {*records.PromptRecord.__annotations__, "name", "about", "input_elements"}
_TASK = {
    *records.TaskRecord.__annotations__,
    *(*_VERSIONS, "status", "base_files", "final_output", "evaluation_summary"),
}
_PROPOSAL = {*records.ProposalRecord.__annotations__, *_REPLY}
_CONTENT = {"steps", "estimated_complexity", "success_metrics", "notes"}
_VOTE = {*records.VoteRecord.__annotations__, *_REPLY, "voted_proposal_id"}
_PLAN = {*records.PlanRecord.__annotations__, "plan_type", "steps", "selection_metadata"}
_ANALYSIS = {
    *records.AnalysisRecord.__annotations__,
    *(*_REPLY, "content", "package_version", "analyst_version"),
}
_CALL = {*records.AnalystCall.__annotations__, *RAW_FIELDS}


def of_prompt(prompt: Json) -> list[Section]:
    return [
        Section("Inputs", prompt.get("input_elements"), field="input_elements"),
        Section("Other fields of the prompt", _unknown(prompt, _PROMPT), field=""),
    ]


def of_result(task: Json) -> list[Section]:
    return [
        Section("Final output", task.get("final_output"), field="final_output"),
        Section("Evaluation", task.get("evaluation_summary"), field="evaluation_summary"),
    ]


def of_task(stored: StoredTask, head: Head) -> list[Section]:
    task, configuration = stored.task or {}, stored.configuration or {}
    settings = settings_of(configuration)
    beside_settings = {
        name: value
        for name, value in _unknown(configuration, {"configuration_key", "created_at"}).items()
        if value is not settings and settings.get(name) is not value
    }
    provenance = {
        "task id": head.task_id,
        "created": head.created_at,
        "updated": parse_time(task.get("updated_at")),
        **{name.replace("_", " "): as_text(task.get(name)) for name in _VERSIONS},
        "prompt key": head.prompt_key,
        "configuration key": head.configuration_key,
    }
    return [
        Section("Other fields of the configuration", beside_settings),
        Section("Provenance", provenance, "facts"),
        Section("Base files", task.get("base_files")),
        Section("Other fields", _unknown(task, _TASK), field=""),
    ]


def setup_of(stored: StoredTask) -> Json:
    """The configuration, the prompt, the versions and any unknown field of the task."""
    task, prompt = stored.task or {}, stored.prompt or {}
    return {
        "configuration": stored.configuration and settings_of(stored.configuration),
        "prompt": {name: prompt.get(name) for name in ("name", "initial_prompt", "input_elements")},
        "task": {name: task.get(name) for name in (*_VERSIONS, "base_files")}
        | _unknown(task, _TASK),
    }


def of_proposal(proposal: Json) -> list[Section]:
    content = proposal.get("proposal_content")
    unknown = (
        _unknown(proposal, _PROPOSAL)
        | _unknown(content, _CONTENT)
        | _unknown(proposal.get("llm_call_info"), _CALL)
    )
    return [*_assessment(content), Section("Other fields", unknown, field="")]


def of_vote(vote: Json) -> list[Section]:
    unknown = _unknown(vote, _VOTE) | _unknown(vote.get("llm_call_info"), _CALL)
    return [Section("Other fields", unknown, field="")]


def of_plan(plan: Json, winner: Json | None) -> list[Section]:
    """The plan's sections, with the winner's complexity and metrics, which it does not copy."""
    kind = as_text(plan.get("plan_type"))
    if kind == "execution":
        kind += " (which does not mean that it was executed)"
    borrowed = _assessment(winner.get("proposal_content")) if winner else []
    return [
        *(section._replace(field=None) for section in borrowed),
        Section("Selection", plan.get("selection_metadata"), "named"),
        Section(
            "Record", {"plan type": kind, "saved": parse_time(plan.get("created_at"))}, "facts"
        ),
        Section("Other fields", _unknown(plan, _PLAN), field=""),
    ]


def of_analysis(analysis: Json) -> list[Section]:
    versions = {
        "analyst version": as_text(analysis.get("analyst_version")),
        "package version": as_text(analysis.get("package_version")),
    }
    unknown = _unknown(analysis, _ANALYSIS)
    not_raw = {name: value for name, value in unknown.items() if not is_raw_field(name)}
    return [Section("Versions", versions, "facts"), Section("Other fields", not_raw, field="")]


def of_call(info: Any) -> list[Section]:
    return [Section("Other fields", _unknown(info, _CALL), field="")]


def _assessment(content: Any) -> list[Section]:
    content = content if isinstance(content, dict) else {}
    return [
        Section("", {"Complexity": as_text(content.get("estimated_complexity"))}, "facts"),
        Section("Success metrics", content.get("success_metrics"), "written", "success_metrics"),
        Section("Notes", content.get("notes"), "written", "notes"),
    ]


def _unknown(record: Any, known: set[str]) -> Json:
    if not isinstance(record, dict):
        return {}
    return {name: value for name, value in record.items() if name not in known}

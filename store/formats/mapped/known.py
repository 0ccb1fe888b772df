"""What a user can add to a run of any format: a file's settings, an answer pattern, a truth."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from slowtui.store.base.jsontext import Json
from slowtui.store.base.patterns import PatternError, UserPattern
from slowtui.store.derive.answers import commonest_answer
from slowtui.store.formats.llms import read_llm
from slowtui.store.formats.mapped.mapping import Mapping
from slowtui.store.formats.mapped.outcome import score_of
from slowtui.store.formats.mapped.scoring import AnswerScorer, Reading, are_scored
from slowtui.store.formats.mapped.tasks import typed
from slowtui.store.formats.run_file import RunFile
from slowtui.store.model.agent import Llm
from slowtui.store.model.problem import Problem
from slowtui.store.model.records import Outcome, Proposal
from slowtui.store.model.run import Run

_NOWHERE = UserPattern("(?!)")


def file_settings(mapping: Mapping, file: RunFile) -> Json | None:
    """What the rule `file` captures, or None if it does not fit. Each / in it adds a folder."""
    for pattern in mapping.file:
        name = "/".join(file.real_path.split("/")[-1 - pattern.pieces.count("/") :])
        for spelling in (file.path.rpartition("/")[2], name):  # a link has a name of its own
            if (captures := pattern.match(spelling, {})) is not None:
                return {setting: typed(text) for setting, text in captures.items()}
    return None


def with_mapping(run: Run, mapping: Mapping, file: RunFile) -> Run:
    """A run of another format, with its file's settings and the user's answers. Its id stays."""
    if mapping.answer_pattern and run.prompt:
        try:
            run = _reread(
                run, AnswerScorer(run.prompt.statement, run.outcome.truth, mapping.answer_pattern)
            )
        except PatternError as error:
            problem = Problem("damage", "answer_pattern", str(error))
            unread = _with_proposals(run, [_unanswered(proposal) for proposal in run.proposals])
            outcome = Outcome(method=problem.message, truth=run.outcome.truth)
            run = replace(
                unread, outcome=outcome, reading_problems=[*run.reading_problems, problem]
            )
    return with_file_settings(run, mapping, file)


def with_file_settings(run: Run, mapping: Mapping, file: RunFile) -> Run:
    """A setting that the run stores itself comes before its file's name."""
    if not (captured := file_settings(mapping, file)):
        return run
    if "model" in captured:
        llm = read_llm(str(captured["model"]))

        def known(stored: Llm) -> Llm:
            return stored if stored.model else llm

        run = _with_proposals(run, [replace(p, llm=known(p.llm)) for p in run.proposals])
        calls = [c._replace(llm=known(c.llm)) if c.role == "agent" else c for c in run.calls]
        run = replace(run, calls=calls)
    settings = captured | (run.settings or {})
    return replace(run, settings=settings, read_setup=partial(_setup, run, settings))


def with_truth(run: Run, truth: str) -> Run:
    """A run that stores no truth, scored by this one. A verdict that it stores still counts."""
    # With no truth, only a pattern can have read the replies. What it missed stays unanswered.
    were_read = any(p.answer_span for p in run.proposals) or all(
        p.unanswered for p in run.proposals
    )
    scorer = AnswerScorer(
        run.prompt.statement if run.prompt else "", truth, _NOWHERE if were_read else None
    )
    scored, outcome = _with_proposals(run, scorer.scored(run.proposals)), run.outcome
    if not run.proposals and outcome.kind == "none":
        return replace(run, outcome=replace(outcome, truth=scorer.truth))
    if outcome.method.startswith(commonest_answer(run.proposals, "", is_scored=False).method):
        derived = commonest_answer(scored.proposals, "", is_scored=are_scored(scored.proposals))
        outcome = replace(derived, id=outcome.id)
    elif outcome.kind != "none":
        found = scorer.find(outcome.text)
        of_winner = scored.winner.answer if scored.winner and not outcome.text else ""
        answer = outcome.answer or (found.text if found else of_winner)
        correct = (
            score_of(answer, scored.proposals, scorer) if answer or scorer.reads_replies else None
        )
        outcome = replace(outcome, answer=answer, correct=correct)
    verdict = outcome.correct if run.outcome.correct is None else run.outcome.correct
    return replace(scored, outcome=replace(outcome, truth=scorer.truth, correct=verdict))


def _setup(run: Run, settings: Json) -> Json:
    return run.read_setup() | {"configuration": settings}


def _reread(run: Run, scorer: AnswerScorer) -> Run:
    proposals = scorer.scored([_unanswered(proposal) for proposal in run.proposals])
    outcome = run.outcome
    if run.format.derives_answer:
        outcome = commonest_answer(proposals, outcome.truth, is_scored=are_scored(proposals))
    elif outcome.text:
        found = scorer.find(outcome.text)
        answer = found.text if found else ""
        correct = scorer.is_correct(answer) if scorer.can_score([answer]) else None
        outcome = replace(outcome, answer=answer, correct=correct)
    return replace(_with_proposals(run, proposals), outcome=outcome)


def _unanswered(proposal: Proposal) -> Proposal:
    return replace(proposal, **Reading()._asdict())


def _with_proposals(run: Run, proposals: Sequence[Proposal]) -> Run:
    """The elections' candidates lead to the new proposals too."""
    by_id = {proposal.id: proposal for proposal in proposals}
    elections = [
        replace(
            election,
            candidates=[
                replace(candidate, proposal=candidate.proposal and by_id[candidate.proposal.id])
                for candidate in election.candidates
            ],
        )
        for election in run.elections
    ]
    return replace(run, proposals=proposals, elections=elections)

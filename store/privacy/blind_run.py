"""A whole run for blind mode: what its models wrote, and nothing of how it was set up or billed."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from slowtui.store.derive.checks import find_problems
from slowtui.store.derive.examined import CheckedRun
from slowtui.store.model.agent import UNNUMBERED, Agent
from slowtui.store.model.election import Candidate, Election
from slowtui.store.model.head import Head
from slowtui.store.model.identity import blind_id
from slowtui.store.model.records import (
    Analysis,
    DamagedProposal,
    Exchange,
    Outcome,
    Prompt,
    Proposal,
    Reply,
    Section,
    Step,
    Steps,
    Vote,
)
from slowtui.store.model.run import Run
from slowtui.store.privacy.blind import (
    HIDDEN,
    blind_format,
    blind_problem,
    blind_status,
    blind_summary,
)
from slowtui.store.privacy.redaction import Redactor


def blind_examined(examined: CheckedRun) -> CheckedRun:
    """The notes are those that the blinded run gives: any other is about what is hidden."""
    run, summary = blind_run(examined.run), blind_summary(examined.summary)
    return CheckedRun(run, summary, find_problems(run), calls=[], price_revision="")


def blind_run(run: Run) -> Run:
    """What the program wrote of the result is left out: it may be an error, or name a model."""
    blinder, head = _Blinder(run), run.head
    proposals = {proposal: blinder.proposal(proposal) for proposal in run.proposals}
    return Run(
        key=run.key,
        stamp=run.stamp,
        head=Head(
            format=blind_format(head.format),
            task_id=blind_id(head.task_id),
            status=blind_status(head.state),
            state=head.state,
            prompt_key=head.prompt_key,
            title=head.title,
        ),
        prompt=run.prompt and blinder.prompt(run.prompt),
        proposals=list(proposals.values()),
        damaged_proposals=[
            DamagedProposal(p.id, blinder.agents[p.agent], p.round) for p in run.damaged_proposals
        ],
        elections=[blinder.election(election, proposals) for election in run.elections],
        outcome=blinder.outcome(run.outcome),
        analyses=list(map(blinder.analysis, run.analyses)),
        failure=run.failure and HIDDEN,  # each provider words its errors in its own way
        lacking=run.lacking,
        torn=run.torn,
        stored=HIDDEN,
        reading_problems=[
            blind_problem(problem, "a record")
            for problem in run.reading_problems
            if problem.kind == "damage"
        ],
    )


class _Blinder:
    """Agents go by number. Models go by nothing, as even a letter tells which are the same."""

    def __init__(self, run: Run) -> None:
        agents = [p.agent for p in run.proposals] + [p.agent for p in run.damaged_proposals]
        self.agents = _numbered([*agents, *(vote.voter for vote in run.votes)])
        llms = [reply.llm for reply in (*run.reply_by_id.values(), run.outcome)]
        llms += (call.llm for call in run.calls)
        named = [llm for llm in llms if llm.model]
        self._redactor = Redactor(
            {spelling for llm in named for spelling in (str(llm), llm.model or "")},
            providers={llm.provider for llm in llms if llm.provider},
            agents=self._agent_names(run),
            label=run.head.label,
            prompt=run.prompt.statement if run.prompt else "",
        )
        self._text, self._value = self._redactor.text, self._redactor.value

    def prompt(self, prompt: Prompt) -> Prompt:
        """It is left as it is: it is the same for every configuration, and a gap would not be."""
        return Prompt(
            statement=prompt.statement,
            statement_field=prompt.statement_field,
            name=prompt.name,
            about=prompt.about,
            describe=lambda: list(filter(_is_content, prompt.describe())),
        )

    def proposal(self, proposal: Proposal) -> Proposal:
        agent, text = self.agents[proposal.agent], self._redactor.edited(proposal.text)
        span, new = proposal.answer_span, proposal.read_new_exchanges
        return Proposal(
            id=proposal.id,
            agent=agent,
            agent_label=agent.name(),
            round=proposal.round,
            text=text.text,
            answer_span=span and (text.forward(span[0]), text.forward(span[1])),
            unanswered=proposal.unanswered,
            answer=self._text(proposal.answer),
            stance=self._text(proposal.stance),
            correct=proposal.correct,
            alias=self._text(proposal.alias),
            failure=proposal.failure and HIDDEN,
            available=proposal.available,
            stored=HIDDEN,
            read_steps=partial(self._steps, proposal, f"{agent.name()}, round {proposal.round}"),
            read_exchanges=tuple if proposal.failure else partial(self._exchanges, proposal),
            read_new_exchanges=(lambda: self._redacted(new())) if new else None,
            describe=partial(self.sections, proposal.describe),
        )

    def election(self, election: Election, proposals: dict[Proposal, Proposal]) -> Election:
        """Beside its candidates and ballots, an election holds only the rules of counting."""

        def candidate(number: int, old: Candidate) -> Candidate:
            if old.proposal is None:
                return Candidate(old.id, f"candidate {number}", None, self._text(old.answer))
            new = proposals[old.proposal]
            name = new.name if old.name == old.proposal.name else new.agent.name()
            return Candidate(old.id, name, new, self._text(old.answer))

        return replace(
            election,
            candidates=[candidate(*each) for each in enumerate(election.candidates, 1)],
            votes=[self._vote(vote, election) for vote in election.votes],
        )

    def outcome(self, outcome: Outcome) -> Outcome:
        return Outcome(
            id=outcome.id,
            kind=outcome.kind,
            method=outcome.method,
            winner_id=outcome.winner_id,
            tie=outcome.tie,
            text=self._text(outcome.text),
            answer=self._text(outcome.answer),
            truth=outcome.truth,
            correct=outcome.correct,
            stored=None if outcome.stored is None else HIDDEN,
            read_steps=partial(self._steps, outcome, outcome.name),
            read_exchanges=partial(self._exchanges, outcome),
            describe=partial(self.sections, outcome.describe),
        )

    def analysis(self, analysis: Analysis) -> Analysis:
        return Analysis(
            id=analysis.id,
            content=self._value(analysis.content),
            stored=HIDDEN,
            read_exchanges=partial(self._exchanges, analysis),
        )

    def sections(self, describe: Callable[[], Sequence[Section]]) -> list[Section]:
        """The others are emptied and not removed, since a view may go by a section's position."""
        return [
            section._replace(value=self._value(section.value) if _is_content(section) else {})
            for section in describe()
        ]

    def _agent_names(self, run: Run) -> dict[str, str]:
        """What to call an agent where a text uses its id, such as `claude_planner_2`."""
        voters = {vote.voter_label: self.agents[vote.voter].name("voter") for vote in run.votes}
        return voters | {p.agent_label: self.agents[p.agent].name() for p in run.proposals}

    def _vote(self, vote: Vote, election: Election) -> Vote:
        voter = self.agents[vote.voter]
        return Vote(
            id=vote.id,
            voter=voter,
            voter_label=voter.name("voter"),
            round=vote.round,
            picks=[pick if pick in election.by_id else self._text(pick) for pick in vote.picks],
            points=vote.points,
            justification=self._text(vote.justification),
            stored=HIDDEN,
            read_exchanges=partial(self._exchanges, vote),
        )

    def _steps(self, holder: Proposal | Outcome, name: str) -> Steps:
        steps = tuple(
            Step(step.id, self._text(step.title), self._text(step.description), step.needs)
            for step in holder.steps
        )
        damage = holder.step_damage
        return Steps(steps, damage and blind_problem(damage, name))

    def _exchanges(self, reply: Reply) -> list[Exchange]:
        return self._redacted(reply.exchanges)

    def _redacted(self, exchanges: Sequence[Exchange]) -> list[Exchange]:
        return [
            Exchange(
                prompt=exchange.prompt and self._text(exchange.prompt),
                response=exchange.response and self._text(exchange.response),
                label=self._text(exchange.label),
                fields=exchange.fields,
            )
            for exchange in exchanges
        ]


def _is_content(section: Section) -> bool:
    """Whether it was written or asked for, unlike provenance and fields that nobody knows."""
    return section.style == "written" or bool(section.field)


def _numbered(agents: Iterable[Agent]) -> dict[Agent, Agent]:
    """A label may be a model's name. An agent keeps its number, or else gets a free one."""
    numbered: dict[Agent, Agent] = {}
    highest = -1
    for agent in sorted(set(agents)):
        is_free = highest < agent.number < UNNUMBERED
        highest = agent.number if is_free else max(highest, 0) + 1
        numbered[agent] = Agent(highest)
    return numbered

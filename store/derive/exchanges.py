"""A run's raw exchanges as one sequence."""

from typing import NamedTuple

from slowtui.store.model.place import Mode, Place
from slowtui.store.model.records import Exchange, Reply, Vote
from slowtui.store.model.run import Run


class RunExchange(NamedTuple):
    """An exchange, with the record and the run that it belongs to."""

    run: Run
    reply: Reply
    number: int = 0
    """Which of the record's exchanges it is, counted from 0."""

    @property
    def exchange(self) -> Exchange:
        return self.reply.exchanges[self.number]

    @property
    def name(self) -> str:
        name = self.reply.name
        if isinstance(self.reply, Vote) and len(self.run.elections) > 1:
            name += f", round {self.reply.round}"
        if len(self.reply.exchanges) > 1:
            name += f" ({self.exchange.label or self.number + 1})"
        return name

    @property
    def place(self) -> Place:
        position = self.number if len(self.reply.exchanges) > 1 else None
        return self.reply.place._replace(position=position, mode=Mode.RAW)

    @property
    def key(self) -> tuple[str, str, int]:
        """The same for one exchange, however often its run is read."""
        return self.run.task_id, self.reply.id, self.number


def exchanges_of(run: Run) -> list[RunExchange]:
    """The proposals, the votes, a final answer that a model wrote, and then the analyses."""
    final = [run.outcome] if run.outcome.kind == "synthesised" else []
    replies = (*run.proposals, *run.votes, *final, *run.analyses)
    return [
        RunExchange(run, reply, number)
        for reply in replies
        for number in range(len(reply.exchanges))
    ]


def counterpart(exchange: RunExchange, run: Run) -> RunExchange | None:
    """The exchange of that name in another run, or else the first of its kind, or of any."""
    others = exchanges_of(run)
    alike = [other for other in others if type(other.reply) is type(exchange.reply)]
    named = [other for other in alike if other.name == exchange.name]
    return next(iter(named or alike or others), None)

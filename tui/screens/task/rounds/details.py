"""What stands beside a proposal: its own sections, its call, and what it could see."""

from collections import defaultdict
from collections.abc import Iterator

from rich.text import Text

from slowtui.store.derive.prompts.quotes import Quoted
from slowtui.store.model.records import Proposal
from slowtui.store.model.run import Run
from slowtui.store.output import units
from slowtui.tui.kit import styles
from slowtui.tui.kit.text import Part, facts, joined, section, wrap
from slowtui.tui.render.exchanges import absences
from slowtui.tui.render.names import agent_name
from slowtui.tui.render.records import call_facts, sections


def proposal_details(
    proposal: Proposal, run: Run, quoted: Quoted | None, width: int
) -> Iterator[Text]:
    """`quoted` is given for a prompt that lacks something."""
    described = proposal.describe()  # its unknown fields come last
    yield from sections(run, described[:-1], width)
    yield from section(
        "Call", facts([*call_facts(run, proposal), ("known as", proposal.alias)], width)
    )
    yield from section("Available to it (not necessarily used)", _available(proposal, run, width))
    if quoted:
        yield from wrap(("! Its prompt lacks the text of some of these:", styles.WARNING), width)
        yield from facts(absences(quoted), width)
    yield from sections(run, described[-1:], width)


def _available(proposal: Proposal, run: Run, width: int) -> Iterator[Text]:
    if proposal.available is None:
        return wrap((units.NOT_RECORDED, "dim"), width)
    if not proposal.available:
        return wrap(("No earlier proposal.", "dim"), width)
    by_round: dict[str, list[Part]] = defaultdict(list)
    for seen in map(run.proposal_by_id.get, proposal.available):
        if seen:
            by_round[f"round {seen.round}"].append(agent_name(seen.agent))
        else:
            by_round["unknown"].append(("an unreadable proposal", styles.WARNING))
    return facts(((when, joined(names, ", ")) for when, names in by_round.items()), width)

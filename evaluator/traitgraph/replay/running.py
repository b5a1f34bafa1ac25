"""Plans a replay and carries it out: find the points, ask the agents, and have their turns judged."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from traitgraph.errors import InputError, TraitgraphError, did_you_mean
from traitgraph.hashing import digest
from traitgraph.judges.capabilities import can_write
from traitgraph.judges.code import CodeJudge
from traitgraph.replay.asking import AgentCalls, with_cuts
from traitgraph.replay.judging import TurnsToJudge, judge_turns, unscored
from traitgraph.replay.points import Cut, Point, choose_points
from traitgraph.replay.results import ReplayResult
from traitgraph.replay.targets import AskedAgent
from traitgraph.replay.verdict import result_of
from traitgraph.rubric.model import Rubric, Trait
from traitgraph.runs.locating import Locating
from traitgraph.scoring.context import RunContext
from traitgraph.scoring.forecast import Forecast, Forecaster, Job
from traitgraph.scoring.outcome import Interrupted
from traitgraph.scoring.session import RunSession
from traitgraph.scoring.spec import RunSpec
from traitgraph.selection import Selection
from traitgraph.store.replays import Side, StoredReplay, expect_replays, read_replays, replay_names
from traitgraph.store.runs import new_run_id
from traitgraph.store.selecting import in_pages
from traitgraph.workspace.view import StoreView
from traitgraph_graph.store import Store

_MOST_TRIES = 20
_MANY_AGENT_CALLS = 1_000


@dataclass(kw_only=True)
class ReplayPlan(Forecast[ReplayResult]):
    """What a replay would take. Its `calls` and its cost are the judge's alone."""

    name: str
    points: Mapping[str, int]
    """How many are `failing`, `passing` or only `selected`."""
    repeat: int
    agent_calls: Mapping[Side, int] = field(default_factory=dict)
    agents: Mapping[Side, str]
    stored: int = 0
    """The turns that were answered before, under this name."""
    left_out: Mapping[str, str]
    """By trait, why it is not asked."""
    without_prompt: int
    """The replies that cannot be replayed, as the store has nothing that came before them."""
    to_locate: int = 0

    @property
    def asks_much(self) -> bool:
        """Whether the agents, whose price is not known, get so many calls that someone should approve them."""
        return sum(self.agent_calls.values()) > _MANY_AGENT_CALLS


@dataclass(frozen=True, kw_only=True)
class _ReplayJob(Job[ReplayResult]):
    name: str
    agents: Mapping[Side, AskedAgent]
    repeat: int
    spec: RunSpec
    failing: Trait | None
    selection: Selection

    @property
    def locating(self) -> Locating | None:
        is_needed = self.failing and self.failing.unit == "conversation"
        return Locating.of(self.spec, [self.failing], self.selection) if self.failing and is_needed else None

    def turns_at(self, store: Store, points: Iterable[Point]) -> list[StoredReplay]:
        """Return every try at these points, with what is stored of it. The sides alternate, so time favours neither."""
        stored = {each.id: each for each in read_replays(store, self.name)}
        versions = {side: agent.version for side, agent in self.agents.items()}
        picked_by = self.failing.name if self.failing else None
        for each in stored.values():
            if each.is_answered and each.version != versions.get(each.side, each.version):
                raise InputError(
                    f"the {each.side} has changed since {self.name} was replayed with {each.asked_of}: in its code, "
                    "address, model, system prompt or tools. Give another name with --as."
                )
            if each.is_answered and each.picked_by != picked_by:
                earlier = f"with --failing {each.picked_by}" if each.picked_by else "without --failing"
                raise InputError(f"{self.name} was replayed {earlier}. Do so again, or give another name with --as.")
        wanted = (
            StoredReplay(
                id=digest([self.name, side, point.message, point.position, attempt], 32),
                side=side,
                attempt=attempt,
                **point._asdict(),
                picked_by=picked_by,
                traits=self.spec.traits,
                asked_of=agent.target.name,
                version=versions[side],
            )
            for point in points
            for attempt in range(1, self.repeat + 1)
            for side, agent in self.agents.items()
        )
        kept = ("content", "tool_calls", "scores")
        return [replace(each, **{key: getattr(stored.get(each.id, each), key) for key in kept}) for each in wanted]

    def do(self, plan: ReplayPlan, context: RunContext) -> ReplayResult:
        store = context.connection.store()
        session, calls = RunSession(plan, self, store, context), AgentCalls(store, self.agents, context)
        with session:
            outcome = session.outcome
            outcome.messages = 0
            if self.locating:
                self.locating.do(session, store)
                # A conversation whose turn was not found is counted there. It is no turn that lacks a score.
                outcome.messages = outcome.done = 0
            if outcome.stopped == "interrupted":
                raise Interrupted(outcome)
            points = choose_points(store, self.spec, self.failing, self.selection).points
            if self.failing and not any(each.picked_as == "failing" for each in points):
                why = outcome.stop_cause or next(iter(outcome.causes), "they are gone")
                paid = f" Looking for them cost ${outcome.cost_usd:.4f}." if outcome.cost_usd else ""
                raise TraitgraphError(f"the turn of no failure was found, so the agent was not asked: {why}.{paid}")
            turns = self.turns_at(store, points)
            if any(unscored(each, self.spec) for each in turns):
                session.start(self.spec)
            expect_replays(store, self.name, turns)
            if not outcome.stopped:
                calls.make(turns)
            if calls.is_interrupted:
                outcome.stopped, outcome.messages = "interrupted", sum(not each.is_answered for each in turns)
                outcome.done = calls.made
            else:
                judge_turns(session, store, self.spec, self.turns_at(store, points))
        ids, stored = {each.id for each in turns}, [each for each in read_replays(store, self.name) if each.picked_as]
        own = [each for each in stored if each.id in ids]
        found = _result(store, self.name, own, self.spec.rubric, trusts_the_screen=context.judges.names_the_screen)
        others = sum(each.is_answered for each in stored if each.id not in ids)
        return replace(found, agent_calls=calls.made, other_turns=others, outcome=session.outcome)


def plan_replay(
    view: StoreView,
    context: RunContext,
    agents: Mapping[Side, AskedAgent],
    selection: Selection,
    *,
    name: str,
    failing: str | None,
    traits: Sequence[str],
    repeat: int,
) -> ReplayPlan:
    """Plan asking the agents for the turns that this name lacks, and judging those."""
    if not name.strip():
        raise InputError("--as needs a name to store the new turns under, such as v2.")
    if not 1 <= repeat <= _MOST_TRIES:
        raise InputError(f"--repeat takes 1 to {_MOST_TRIES}, not {repeat}.")
    store, chosen = view.store, _trait_to_fail(view.rubric, failing)
    spec, left_out = _spec(view, context, chosen, traits)
    job = _ReplayJob(
        command="replay",
        run=spec.run,
        name=name,
        agents=agents,
        repeat=repeat,
        spec=spec,
        failing=chosen,
        selection=selection,
    )
    job.claim.add(name, ["replay"])
    found = choose_points(store, spec, chosen, selection)
    points = [*found.points, *found.unlocated]
    if not any(each.picked_as != "passing" for each in points):
        raise InputError(_why_no_point(chosen, found.without_prompt))
    turns = job.turns_at(store, points)
    plan = ReplayPlan(
        name=name,
        judge=spec.judge,
        points={
            each: sum(point.picked_as == each for point in points) for each in sorted({p.picked_as for p in points})
        },
        repeat=repeat,
        agents={side: agent.target.name for side, agent in agents.items()},
        agent_calls={side: sum(each.side == side and not each.is_answered for each in turns) for side in agents},
        stored=sum(each.is_answered for each in turns),
        left_out=left_out,
        without_prompt=found.without_prompt,
        _job=job,
    )
    if job.locating and found.unlocated:
        if not can_write(spec.answerer):
            raise InputError("finding the turn at which a conversation failed needs a language model as the judge.")
        plan.to_locate, _ = job.locating.foresee(plan, job, store, context)
    for page in in_pages(with_cuts(store, (each for each in turns if unscored(each, spec)))):
        for turn, cut in page:
            agents[turn.side].check_tools(cut)
        for own, messages in TurnsToJudge(spec, ((_as_expected(*each), each[1]) for each in page)):
            Forecaster(plan, job, store, context).score(own, messages)
    plan.traits, plan.unit = spec.traits, "message"
    return plan


def read_result(store: Store, name: str, rubric: Rubric, *, trusts_the_screen: bool) -> ReplayResult:
    """Return the result of all the turns under a name, whichever runs asked for them."""
    stored = [each for each in read_replays(store, name) if each.picked_as]
    known = {trait for each in stored for trait in each.traits}
    traits = [
        trait
        for trait in rubric.traits
        if trait in known or any(each.scores.score(trait) is not None for each in stored)
    ]
    turns = [replace(each, traits=traits) for each in stored]
    return _result(store, name, turns, rubric, trusts_the_screen=trusts_the_screen)


def _result(
    store: Store, name: str, turns: Sequence[StoredReplay], rubric: Rubric, *, trusts_the_screen: bool
) -> ReplayResult:
    if not turns:
        raise InputError(f'nothing has been replayed as "{name}".{did_you_mean(name, replay_names(store))}')
    prompts = {
        (turn.message, turn.position): next((each.text for each in reversed(cut.before) if each.kind == "user"), None)
        for turn, cut in with_cuts(store, (each for each in turns if (each.side, each.attempt) == ("target", 1)))
    }
    return result_of(name, turns, rubric, prompts, trusts_the_screen=trusts_the_screen)


def _trait_to_fail(rubric: Rubric, name: str | None) -> Trait | None:
    if name is None:
        return None
    rubric.select([name])
    if name not in rubric.numeric_traits:
        raise InputError(f"--failing takes one trait that is pass/fail or graded, and {name} is not.")
    return rubric.traits[name]


def _spec(
    view: StoreView, context: RunContext, failing: Trait | None, names: Sequence[str]
) -> tuple[RunSpec, dict[str, str]]:
    """Return what to ask of each turn, and why the rubric's other traits are left out."""
    rubric = view.rubric
    named = [each for each in rubric.traits.values() if not names or each in rubric.select(names) or each is failing]
    left_out = {
        each.name: "it is about whole conversations" for each in named if each.unit != "message" and each is not failing
    }
    asked = [each for each in named if each.name not in left_out]
    needs_judge = any(not each.check for each in asked) and not context.judges.is_turned_off
    judge = context.judge_for(rubric, view.catalog) if needs_judge else context.judges.today(view.catalog)
    judge = judge or CodeJudge(allow_code=context.allow_code)
    left_out |= {
        each.name: "no judge is asked that could answer it" for each in asked if not judge.identity.covers(each)
    }
    traits = tuple(each.name for each in asked if each.name not in left_out)
    if not traits or (failing and failing.name in left_out):
        name = failing.name if failing else next(iter(left_out))
        raise InputError(f"a replayed turn cannot be judged on {name}, as {left_out[name]}. See --failing and --judge.")
    return replace(
        RunSpec.asking(new_run_id(), judge, rubric, "replay", context.settings.tier), traits=traits
    ), left_out


def _why_no_point(trait: Trait | None, without_prompt: int) -> str:
    if without_prompt:
        return "the store has nothing that came before those replies. Ingest them with their prompts and context."
    if trait:
        return f"no selected {trait.unit} fails {trait.name} by a score that is up to date. See `traitgraph status`."
    return "no message is selected, so there is nothing to replay."


def _as_expected(turn: StoredReplay, cut: Cut) -> StoredReplay:
    """Return a turn for a plan: as it was answered, or else as long as the stored one, and equal to no other."""
    return (
        turn if turn.is_answered else replace(turn, content=" ".join([*(each.text for each in cut.replaced), turn.id]))
    )

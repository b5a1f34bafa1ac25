"""What a tuning would take. The stored answers are played through first, so that only what is left is priced.

The longest search takes about `(rounds + 1) * learning + 2 * held-out` calls, and one to the proposer in each round. A
new label or note in the learning part starts a new search. There is no checkpoint, so a plan, a resumed run and
`--apply` are one code path.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from traitgraph.errors import InputError, did_you_mean
from traitgraph.judges.capabilities import can_write
from traitgraph.judges.protocol import Judge, Score, WritingRequest
from traitgraph.rubric.model import Rubric, Trait
from traitgraph.scoring.context import RunContext
from traitgraph.scoring.decide import decide_all
from traitgraph.scoring.forecast import Forecast, Forecaster, obstacle
from traitgraph.scoring.spec import RunSpec
from traitgraph.selection import Selection
from traitgraph.store.catalog import BUILT_IN
from traitgraph.store.evaluations import read_evaluations
from traitgraph.store.runs import new_run_id
from traitgraph.store.tunings import consultations, past_tunings
from traitgraph.trying.cases import as_evaluation
from traitgraph.tuning.answers import Halted, StoredAnswers
from traitgraph.tuning.bench import JudgingBench
from traitgraph.tuning.examples import Example, read_examples
from traitgraph.tuning.proposer import AGREEMENTS_SHOWN, DISAGREEMENTS_SHOWN
from traitgraph.tuning.rewording import file_of
from traitgraph.tuning.running import Tuning, TuningJob
from traitgraph.tuning.search import JudgedExample, Search
from traitgraph.tuning.split import refuse_too_few, split
from traitgraph.tuning.subject import TuningSubject, read_excerpts
from traitgraph.tuning.verdict import try_on_held_out
from traitgraph.tuning.wording import AnchorKey, Wording
from traitgraph.workspace.view import StoreView
from traitgraph_graph.store import Store

MOST_ROUNDS = 50


@dataclass(kw_only=True)
class TuningPlan(Forecast[Tuning]):
    """What tuning a trait would take if every proposal is worth judging on all of the learning part."""

    learning: int
    held_out: int
    """Like `learning`, a number of labelled messages."""
    consulted: int
    """How often the held-out labels have been used to test a wording so far."""
    rounds: int


def plan_tuning(
    view: StoreView, context: RunContext, name: str, *, rounds: int, apply: bool, selection: Selection
) -> TuningPlan:
    """Plan a search for a better wording and its test. With `apply`, a recommended wording is to be written."""
    if not 1 <= rounds <= MOST_ROUNDS:
        raise InputError(f"a tuning takes from 1 to {MOST_ROUNDS} rounds, and not {rounds}.")
    rubric, trait = view.rubric, _trait_named(view.rubric, name)
    file = file_of(view.sourced, trait)
    if apply and file is None:
        raise InputError(_how_to_get_a_file(view))
    store, judge = view.store, _writing_judge(view, context)
    learned_before = {id for each in past_tunings(store, trait) for id in each.learned_from}
    parts = split(read_examples(store, rubric, trait, selection), learned_before)
    refuse_too_few(parts, trait)
    subject = TuningSubject(
        run=new_run_id(),
        rubric=rubric,
        trait=trait,
        parts=parts,
        excerpts=read_excerpts(store, rubric, trait, parts),
        judge=judge,
        tier=context.settings.tier,
    )
    job = TuningJob(command="tune", run=subject.run, subject=subject, rounds=rounds, file=file, writes=apply)
    plan = TuningPlan(
        judge=judge.identity,
        traits=(trait.name,),
        obstacle=obstacle(context, judge, rubric),
        learning=len(parts.learning),
        held_out=len(parts.held_out),
        consulted=len(consultations(store, trait)),
        rounds=rounds,
        _job=job,
    )
    _forecast_what_is_left(store, subject, rounds, Forecaster(plan, job, store, context))
    for example in (*parts.learning, *parts.held_out):
        job.claim.add(example.id, [f"{job.command} {trait.name}"])
    return plan


def _trait_named(rubric: Rubric, name: str) -> Trait:
    if name not in rubric.traits:
        within = [each.name for each in rubric.traits.values() if each.dimension == name]
        if within:
            raise InputError(f"{name} is a dimension. Tune one of its traits at a time: {', '.join(within)}.")
        advice = did_you_mean(name, rubric.traits) or f" The rubric {rubric.name} has: {', '.join(rubric.traits)}."
        raise InputError(f'no trait named "{name}".{advice}')
    if rubric.traits[name].check:
        raise InputError(f"{name} is checked by code, so it has no wording to tune.")
    return rubric.traits[name]


def _writing_judge(view: StoreView, context: RunContext) -> Judge:
    judge = context.judges.today(view.catalog)
    if judge is None or not can_write(judge):
        who = f"{judge.identity} cannot write one" if judge else "there is no judge"
        raise InputError(
            f"tuning needs a language model to propose a wording, and {who}. Set ANTHROPIC_API_KEY for Claude, or "
            "pass --judge openai --model NAME."
        )
    return judge


def _how_to_get_a_file(view: StoreView) -> str:
    name = view.rubric.name
    why = "is built in" if view.sourced.origin == BUILT_IN else "is in the store, but its file is not on this machine"
    return (
        f"the rubric {name} {why}, so --apply has no file to write. `traitgraph init --rubric {name}` makes your own "
        "copy and leaves every score current; if there is a traitgraph.toml already, move it aside first. Then run "
        "this again without --rubric. Nothing that was paid for is asked again."
    )


def _forecast_what_is_left(store: Store, subject: TuningSubject, rounds: int, forecaster: Forecaster) -> None:
    parts, present, scale = subject.parts, subject.present, subject.trait.scale
    # Built first, so that YAML which cannot be edited is found before any money is spent.
    unwritten = subject.spec_under(_stand_in(subject))
    bench = JudgingBench(subject, StoredAnswers(store, subject))
    search, candidate = Search(bench, present, parts.learning, scale), None

    def add_messages(spec: RunSpec, examples: Sequence[Example], times: int = 1) -> None:
        works = list(decide_all(store, spec, read_evaluations(store, [each.id for each in examples])))
        for _ in range(times):
            forecaster.add(spec, works)

    try:
        if candidate := search.run(rounds):
            try_on_held_out(bench, present, candidate, parts, scale)
        return
    except Halted:
        pass
    if candidate is None:
        rounds_left = rounds - len(search.rounds)
        add_messages(subject.spec_under(bench.latest), parts.learning)
        add_messages(unwritten, parts.learning, times=rounds_left)
        # The present wording is asked about the cases too, if a proposal misses one.
        for _ in range(rounds_left + 1):
            forecaster.score(replace(unwritten, purpose="case"), map(as_evaluation, subject.cases))
        for _ in range(rounds_left):
            forecaster.ask(replace(unwritten, purpose="proposal"), [_typical_request(subject)])
    add_messages(subject.spec_under(present), parts.held_out)
    add_messages(subject.spec_under(candidate) if candidate else unwritten, parts.held_out)


def _stand_in(subject: TuningSubject) -> Wording:
    """Return a wording that differs in every part and is as long as allowed, to price those that are to come."""
    scale, present = subject.trait.scale, subject.present
    ends: dict[AnchorKey, str] = dict.fromkeys((scale.min, scale.max), "") if scale.type == "scale" else {}
    anchors = tuple((key, f"{text} More.".strip()) for key, text in sorted((ends | dict(present.anchors)).items()))
    return Wording(present.description + " More." * ((subject.guards.longest - present.length) // 6), anchors)


def _typical_request(subject: TuningSubject) -> WritingRequest:
    """Return a request to the proposer that is about as long as the real ones will be."""
    learning, wrong = subject.parts.learning, Score("a wrong answer", "An explanation. " * 12)
    judged = [JudgedExample(each, wrong) for each in learning[:DISAGREEMENTS_SHOWN]]
    judged += [JudgedExample(each, replace(wrong, value=each.label)) for each in learning[-AGREEMENTS_SHOWN:]]
    return subject.request_to_proposer(subject.present, judged, ())

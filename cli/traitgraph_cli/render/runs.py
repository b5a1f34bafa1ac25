"""A run before it starts and after it has ended, and the list of past ones."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from traitgraph_cli import terminal
from traitgraph_cli.render.words import count, dollars, estimated_cost, listed, moment, span, times
from traitgraph_cli.terminal import line, notice, say

if TYPE_CHECKING:
    from traitgraph import Forecast, Outcome, Plan, Run

_ASK_AGAIN = (
    """To ask again for refusals alone: traitgraph rescore --force --where "(e)<-[:OF]-({outcome: 'refused'})\""""
)
_CAUSES_SHOWN = 5


def forecast(plan: "Forecast[Any]", *, err: bool = False) -> None:
    reuse = f"; earlier answers are reused for {plan.reused - plan.equal:,}" if plan.reused > plan.equal else ""
    what = _counted(plan.messages, plan.conversations, plan.unit)
    if sample := getattr(plan, "sample", None):
        what = f"a sample of {len(sample):,}" + (
            "" if getattr(plan, "no_control", None) else ", and again as a control"
        )
        reuse = ", reusing earlier answers" if plan.reused else ""
    if search_rounds := getattr(plan, "rounds", None):
        what = _labels_to_tune_on(plan, search_rounds)
    steps = [f"{listed(plan.traits) or 'all traits'} on {what}{reuse}"]
    if to_locate := getattr(plan, "to_locate", 0):
        steps = [*steps * bool(plan.messages), f"find the turn of {count(to_locate, 'failure')}"]
    if (already := getattr(plan, "already_read", None)) is not None:
        steps = [
            f"read {what}" + (f" ({already:,} of the sample are read already)" if already else ""),
            "group the new notes",
        ]
    say(("Plan: ", "bold"), f"{', then '.join(steps)}.", hang=6, err=err)
    for remark in _remarks_on(plan):
        say(remark, indent=6, err=err)
    price(plan, err=err)


def price(plan: "Forecast[Any]", *, err: bool) -> None:
    """Say, under a plan's first line, how many calls go to which judge, and what they cost."""
    calls = span(f"{plan.calls:,}", f"{plan.calls_max:,}") + (" call" if plan.calls_max == 1 else " calls")
    calls = f"At most {calls}" if getattr(plan, "rounds", None) else calls
    if not plan.calls:
        say("No call is needed.", indent=6, err=err)
    elif plan.judge and plan.judge.kind == "offline":
        say("Judged by the offline screen, at no cost.", indent=6, err=err)
    elif plan.cost_usd is None:
        say(f"{calls} to {plan.judge}. The price is unknown.", indent=6, err=err)
    else:
        cost = estimated_cost(plan.cost_usd, plan.cost_max_usd, from_usage=plan.from_usage)
        say(f"{calls} to {plan.judge}: {cost}.", indent=6, err=err)
        if plan.calls_max > plan.calls:
            say(f"The upper figures hold only if {_worst_case(plan)}.", indent=6, err=err)
        if plan.batch_cost_usd:
            hit, miss = map(dollars, plan.batch_cost_usd)
            say(f"With --batch: {hit} if the prompt cache hits, {miss} if it misses.", indent=6, err=err)
        if (rounds := getattr(plan, "batch_rounds", None)) and rounds > 1:
            say(f"The ceiling on cost implies about {rounds} rounds, of up to a day each.", indent=6, err=err)
    if plan.calls and plan.host:
        say(f"The messages go to {plan.host}.", indent=6, err=err)


def _worst_case(plan: "Forecast[Any]") -> str:
    may_fail = getattr(plan, "may_locate", 0)
    escalates = [f"every {plan.unit} escalates to the deep tier"] * (plan.calls_max > plan.calls + may_fail)
    return " and ".join([*escalates, *["every conversation fails, and must be located"] * bool(may_fail)])


def _counted(messages: int, conversations: int, unit: str) -> str:
    """Return how many messages or conversations some traits are about, or both."""
    both = f" and {count(conversations, 'conversation')}" if conversations and unit == "message" else ""
    return count(messages, unit) + both


def _labels_to_tune_on(plan: "Forecast[Any]", rounds: int) -> str:
    learning, held_out, consulted = (getattr(plan, name) for name in ("learning", "held_out", "consulted"))
    return (
        f"{count(learning, 'labelled message')} for {count(rounds, 'round')}, then a test on {held_out:,} that are "
        f"held out (consulted {times(consulted)} so far)"
    )


def _remarks_on(plan: "Forecast[Any]") -> Iterator[str]:
    if plan.equal:
        yield f"{count(plan.equal, plan.unit)} will share the answer to an equal one."
    if plan.checked:
        yield f"Code checks run on {count(plan.checked, plan.unit)}, at no cost."
    if len(plan.call_groups) > 1:
        groups = "; ".join(listed(group) for group in plan.call_groups)
        yield f"Traits that see different things get their own calls: {groups}."
    if plan.shortened:
        yield f"The context of {count(plan.shortened, plan.unit)} is too long, and is sent with its middle left out."


def left_alone(plan: "Plan", *, accept: bool = False) -> None:
    if plan.imported:
        notice(
            f"Left alone: {count(plan.imported, 'imported score')}. Name their traits with --traits to replace them."
        )
    if plan.corrections:
        notice(
            f"Left alone: {count(plan.corrections, 'score')} set by hand. Only --replace-corrections replaces those."
        )
    if plan.protected and accept:
        notice(
            f"Left stale: {count(plan.protected, 'score')} from another kind of judge, scale, type, context or text."
        )
    elif plan.protected:
        notice(f"Left alone: {count(plan.protected, 'score')} that the offline screen may not replace.")
        notice("Leave --judge out to have a model judge, or insist with --judge offline --force.")
    if plan.refused:
        notice(f"Left alone: {count(plan.refused, plan.unit)} that the judge refused.")
        line(_ASK_AGAIN, err=True)
    if plan.needs_context:
        notice(f"Not judged on traits that see context: {count(plan.needs_context, 'message')} with none in the store.")
        notice("Ingest their files again, without --no-context, to add it.")
    if plan.abstained:
        notice(
            f"The offline screen abstains on {listed(plan.abstained)}: it needs a plain scale, with cues or a signal."
        )


def outcome(done: "Outcome") -> None:
    if done.refreshed:
        say(f"Recomputed the derived values of {count(done.refreshed, 'message')}, with no call.")
    if done.changed:
        reuse = f" Earlier answers were reused for {done.reused:,}." if done.reused else ""
        source = f", by {done.judge}" if done.calls else ""
        what = f" of {listed(done.traits)}" if 0 < len(done.traits) <= 4 else ""
        on = _counted(done.scored, done.conversations, done.unit)
        say(f"Set {count(done.changed, 'score')}{what} on {on}{source}.{reuse}")
    if done.not_applicable:
        say(f"Not applicable, for lack of a reference or a column: {count(done.not_applicable, 'answer')}.")
    if done.located:
        say(f"Found the turn of {count(done.located, 'failure')}. `traitgraph query tools` counts them by tool.")
    usage(done)
    if done.overtaken:
        say(f"Not set: {count(done.overtaken, 'score')} that another run had set in the meantime.")
    if done.submitted:
        say(f"Submitted {count(done.submitted, 'request')} to Message Batches.")


def usage(done: "Outcome", *, err: bool = False) -> None:
    if done.possibly_billed:
        say(f"Possibly billed too, and in no cost: {count(done.possibly_billed, 'call')} with no answer.", err=err)
    if not done.calls or (done.judge and done.judge.kind == "offline"):
        return
    tokens = done.input_tokens + done.cache_read_tokens + done.cache_write_tokens
    cached = "" if done.cache_hit_rate is None else f" ({done.cache_hit_rate:.0%} from the cache)"
    spent = f"{count(done.calls, 'call')}, cost {dollars(done.cost_usd)}"
    say(f"{spent}: {tokens:,} tokens in{cached}, {done.output_tokens:,} out.", err=err)
    if done.saved_usd and done.complete:
        say(f"Asking for every trait would have cost about {dollars(done.saved_usd)} more.", err=err)
    if done.dropped_quotes:
        say(f"Dropped {count(done.dropped_quotes, 'quote')} that the message or the rubric does not hold.", err=err)


def failures(done: "Outcome") -> None:
    if not (done.failed or done.not_located):
        return
    cost = "an unknown amount" if done.cost_usd is None else dollars(done.failed_cost_usd)
    verb = "lacks" if done.failed == 1 else "lack"
    lacking = [f"{count(done.failed, done.unit)} {verb} a score that was wanted"] * bool(done.failed)
    lacking += [f"{count(done.not_located, 'failure')} could not be located"] * bool(done.not_located)
    line((", and ".join(lacking), "yellow"), f" (cost {cost}):" if done.failed else ":", err=True)
    for cause, messages in done.causes.most_common(_CAUSES_SHOWN):
        notice(f"  {messages:,} × {cause}")
    if len(done.causes) > _CAUSES_SHOWN:
        notice(f"  and {count(len(done.causes) - _CAUSES_SHOWN, 'other cause')}")
    notice("No score was invented. The next run asks for what is stale or missing, unless it was refused.")
    if any("refused" in cause for cause in done.causes):
        line(_ASK_AGAIN, err=True)


def without_judge(run: "Outcome | Forecast[Any]") -> None:
    """Say that messages are left unjudged because there is no judge, and how to get one."""
    if run.no_judge:
        cause, *ways = run.no_judge.splitlines()
        notice((f"Not judged: {count(run.unjudged, 'message')}", "yellow"), f", because {cause}")
        for way in ways:
            line(way, err=True)


def stopping(done: "Outcome", unit: str = "message") -> None:
    progress = f"after {done.done:,} of {count(done.messages, done.unit if unit == 'message' else unit)}"
    cause = (done.stop_cause or "").rstrip(".")
    if done.stopped == "interrupted":
        notice(f"Interrupted {progress}.")
    elif done.stopped == "budget":
        terminal.error(f"the budget was reached {progress}: {cause}.")
    elif done.stopped:
        terminal.error(f"the run stopped {progress}: {cause}.")
    if done.waiting:
        notice(f"Waiting in batches: {count(done.waiting, 'request')}. Most batches end within the hour, all in a day.")
        notice("Run the same command again, here or on any machine, to collect them; --wait stays until they end.")
    elif done.stopped:
        again = "Once that is put right, run the command" if done.stopped == "judge" else "Run the same command"
        notice(f"Every answer is saved. {again} again to do the other {done.messages - done.done:,}.")


def history(runs: Sequence["Run"]) -> None:
    if not runs:
        say("No runs yet. `traitgraph ingest FILE` makes the first.")
        return
    rows = [
        (run.id, moment(run.started_at), run.command, f"{run.changed:,}", _cost(run), _remarks(run)) for run in runs
    ]
    terminal.table(("run", "started", "command", "scores", "cost", "what"), rows, left=(5,))


def _cost(run: "Run") -> str:
    return dollars(run.cost_usd) if run.calls else "-"


def _remarks(run: "Run") -> str:
    what = f"of {run.undoes}" if run.undoes else listed(run.traits, most=2)
    judge = run.identity.kind if run.identity else None
    state = "undone" if run.undone_by else {"finished": None, "running": "unfinished"}.get(run.status, run.status)
    unanswered = run.possibly_billed and f"{count(run.possibly_billed, 'more call')} possibly billed"
    who = run.started_by and f"by {run.started_by}"
    return "; ".join(each for each in (what, judge, "at work" if run.alive else state, unanswered, who) if each)

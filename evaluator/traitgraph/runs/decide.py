"""What one message needs: nothing, an earlier answer, or a call. Pure, so a dry run and a run cannot disagree."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

from traitgraph.judges.protocol import Request
from traitgraph.judges.routing import Router
from traitgraph.rubric import fingerprint
from traitgraph.rubric.fingerprint import JudgeIdentity
from traitgraph.rubric.model import Rubric
from traitgraph.runs.calls import Change, Pick, Purpose, Task
from traitgraph.store.evaluations import Entry, Past, standing


@dataclass(frozen=True, kw_only=True)
class Goal:
    run: str
    rubric: Rubric
    judge: JudgeIdentity
    router: Router
    takes: Mapping[str, frozenset[str]]
    """For each trait, the stored fingerprints that this run is to replace."""
    purpose: Purpose = "score"
    force: bool = False
    full: bool = False
    accept: bool = False
    batch: bool = False

    @cached_property
    def fingerprints(self) -> dict[str, str]:
        return fingerprint.fingerprints(self.rubric, self.judge)

    @cached_property
    def prompt_hash(self) -> str:
        return fingerprint.prompt_hash(self.fingerprints)


@dataclass(frozen=True, kw_only=True)
class Work:
    traits: tuple[str, ...] = ()
    reuse: Change | None = None
    task: Task | None = None
    held: Literal["refused", "waiting", "done"] | None = None
    """Why a message that was taken gets no call."""


def decide_all(entries: Iterable[Entry], goal: Goal, limit: int | None = None) -> Iterator[Work]:
    """What this run did before it was interrupted counts towards its limit, and a refused message does not."""
    for entry in entries:
        work = decide(entry, goal)
        if work.traits or work.held:
            yield work
        if limit is not None and (work.traits or work.held in ("waiting", "done")):
            limit -= 1
            if limit == 0:
                return


def decide(entry: Entry, goal: Goal) -> Work:
    needed = [trait for trait in goal.takes if _needs(entry, trait, goal)]
    if not needed:
        return Work(held="done" if any(entry.run(trait) == goal.run for trait in goal.takes) else None)
    last = _last_word(entry, goal)
    refused = last is not None and last.outcome == "refused" and (not goal.force or last.run == goal.run)
    picks = {
        trait: Pick(judgment=judgment, fingerprint=goal.fingerprints[trait], expected_run=entry.run(trait))
        for trait in needed
        if (judgment := _earlier_answer(entry, trait, goal, deep_refused=refused))
    }
    reuse = None
    if picks:
        reuse = Change(evaluation=entry.message.id, run=goal.run, text_hash=entry.message.text_hash, picks=picks)
    gaps = [trait for trait in needed if trait not in picks and not goal.accept]
    asked = [trait for trait in gaps if goal.fingerprints[trait] not in entry.awaited]
    if asked and refused:
        return Work(traits=tuple(picks), reuse=reuse, held="refused")
    if asked and goal.batch and last and last.run == goal.run and last.outcome in ("failed", "scored"):
        # A batch run goes round until nothing is left, so it must not take up its own failures.
        return Work(traits=tuple(picks), reuse=reuse, held="done")
    if not asked:
        return Work(traits=tuple(picks), reuse=reuse, held="waiting" if gaps else None)
    return Work(traits=(*picks, *asked), reuse=reuse, task=task_for(entry, asked, goal))


def task_for(entry: Entry, wanted: list[str], goal: Goal) -> Task:
    traits = goal.rubric.traits
    asked = [trait for name, trait in traits.items() if name in wanted or (goal.full and goal.judge.covers(trait))]
    request = goal.router.first(Request(message=entry.message, rubric=goal.rubric, traits=tuple(asked)))
    if begun := _begun(entry, wanted, goal):
        request = replace(request, tier="deep", reason=begun.reason, assessment=begun.assessment)
    return Task(
        request=request,
        run=goal.run,
        purpose=goal.purpose,
        judge=goal.judge.kind,
        prompt_hash=goal.prompt_hash,
        text_hash=entry.message.text_hash,
        wanted={trait: goal.fingerprints[trait] for trait in wanted},
        expected_runs={trait: entry.run(trait) for trait in wanted},
    )


def _needs(entry: Entry, trait: str, goal: Goal) -> bool:
    stored = entry.fingerprint(trait)
    if stored not in goal.takes[trait] or entry.run(trait) == goal.run:
        return False
    if stored == goal.fingerprints[trait] and not goal.force:
        # Only `--tier deep` takes current scores, and then only those of the standard tier.
        current = standing(entry.promotions(trait))
        return not (current and deep_enough(entry.judgment(current.judgment), goal))
    return True


def deep_enough(past: Past | None, goal: Goal) -> bool:
    return goal.router.choice != "deep" or (past is not None and past.tier == "deep")


def _earlier_answer(entry: Entry, trait: str, goal: Goal, *, deep_refused: bool) -> str | None:
    promotions = entry.promotions(trait)
    if goal.accept:
        current = standing(promotions)
        return current.judgment if current else None
    if goal.force:
        return None
    wanted, text_hash = goal.fingerprints[trait], entry.properties.get("text_hash")
    # An undo's notes count too, so this is the score that was last current, and not just last bought.
    for promotion in reversed(promotions):
        same = promotion.fingerprint == wanted and promotion.text_hash == text_hash
        past = entry.judgment(promotion.judgment)
        # To undo an `--accept` is to withdraw the claim that the old answer fits the new wording.
        withdrawn = not promotion.stands and (past is None or past.fingerprint(trait) != wanted)
        if same and not withdrawn and deep_enough(past, goal):
            return promotion.judgment
    outcomes = ("scored", "escalated") if goal.router.choice == "standard" or deep_refused else ("scored",)
    for past in entry.judgments:
        counts = past.purpose == "score" or (past.purpose == "trial" and past.prompt_hash == goal.prompt_hash)
        if counts and past.outcome in outcomes and past.fingerprint(trait) == wanted and deep_enough(past, goal):
            return past.id
    return None


def _last_word(entry: Entry, goal: Goal) -> Past | None:
    return next(
        (past for past in entry.judgments if (past.rubric, past.judge) == (goal.rubric.name, goal.judge.kind)), None
    )


def _begun(entry: Entry, wanted: list[str], goal: Goal) -> Past | None:
    """A paid first step of the deep tier that an earlier call left: an assessment, or the decision to go deep."""
    if goal.router.choice == "standard":
        return None
    purposes = ("score", "trial") if goal.purpose == "score" else (goal.purpose,)
    for past in entry.judgments:
        if (
            past.outcome in ("assessed", "escalated")
            and past.purpose in purposes
            and past.prompt_hash == goal.prompt_hash
            and set(wanted) <= set(past.wanted)
            and (past.run == goal.run or not goal.force)
        ):
            return past if past.outcome == "assessed" else replace(past, reason="the standard pass of an earlier call")
    return None

"""Finds out whether the judge or the agent is behind an alarm, by judging some of the baseline's messages again."""

from dataclasses import replace

from traitgraph.rubric.material import traits_beside
from traitgraph.rubric.scales import NOT_APPLICABLE
from traitgraph.scoring.answers import read_answers
from traitgraph.scoring.session import RunSession
from traitgraph.scoring.spec import RunSpec
from traitgraph.stats.detector import cause_of
from traitgraph.stats.paired import ClusteredPairs
from traitgraph.store.evaluations import read_evaluations
from traitgraph.store.watches import change_alarm, read_alarms
from traitgraph.watching.alarms import Alarm
from traitgraph.watching.state import Figure, WatchState
from traitgraph_graph.store import Store


def blame_alarms(session: RunSession, store: Store, scoring: RunSpec, source: str, state: WatchState) -> None:
    """Find the cause of each alarm that lacks one. What the budget leaves undone is done by a later pass."""
    for node in (each for each in read_alarms(store, source) if each.get("to_blame")):
        alarm, figure = Alarm.stored(node), Figure(node.get("choice"), node["rises"])
        trait, own = (
            scoring.rubric.traits.get(alarm.trait or ""),
            state.segments.get(alarm.segment or "", {}).get(alarm.trait or ""),
        )
        if not (trait and own and alarm.id in own.alarms.values()):
            change_alarm(store, alarm.id, to_blame=False)
            continue
        # The same traits as then make the same prompt, and answer the other alarms of that pass too.
        beside = tuple(each.name for each in traits_beside(scoring.rubric, trait))
        spec = replace(scoring, purpose="control", traits=beside, answers_since=alarm.raised_at.timestamp())
        anchors = [
            each.message.id
            for each in read_evaluations(store, own.anchors)
            if each.scores.fingerprint(trait.name) == own.fingerprint
            and not (trait.unit == "conversation" and each.material.followed)
        ]
        session.begin_task("Judging the baseline again", len(anchors))
        session.score(spec, read_evaluations(store, anchors))
        pairs = ClusteredPairs()
        for each in read_answers(store, spec, read_evaluations(store, anchors)):
            if (again := each.score(trait.name)) and again.value != NOT_APPLICABLE:
                pairs.add_one(figure.of(again.value, trait) - figure.of(own.anchors[each.evaluation.message.id], trait))
        cause = cause_of(node["rise"], pairs)
        change_alarm(store, alarm.id, cause=cause, to_blame=cause is None and bool(session.outcome.stopped))

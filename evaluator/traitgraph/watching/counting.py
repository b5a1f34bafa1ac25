"""Gives each finished conversation to the detectors, once, and stores the alarms that they raise."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from itertools import islice
from statistics import fmean
from typing import Any

from traitgraph.hashing import digest
from traitgraph.rubric.model import Trait
from traitgraph.rubric.scales import Value
from traitgraph.stats.detector import ChangeDetector, Rise
from traitgraph.store.selecting import in_pages
from traitgraph.store.watches import UncountedConversation, record_counting
from traitgraph.watching.alarms import Alarm
from traitgraph.watching.backlog import Backlog
from traitgraph.watching.state import GAPS, Figure, TraitWatch, WatchState, figures_of
from traitgraph_graph.store import Store

ANCHORS = 200
_EXAMPLES = 5
_CONVERSATIONS_AT_ONCE = 2_000


class Counting:
    """One pass's changes to a watch's state."""

    def __init__(self, store: Store, state: WatchState, backlog: Backlog) -> None:
        self.continuing: dict[str, Alarm] = {}
        """By id, the earlier alarms that were raised again, with today's figures."""
        self.awaited = 0
        """The conversations that are over, and wait for the judge."""
        self._store, self._state, self._backlog = store, state, backlog
        self._traits: Mapping[str, Trait] = backlog.spec.rubric.traits
        self._per_segment = sum(len(figures_of(each)) for each in (None, *self._traits.values()))
        self._new: list[dict[str, object]] = []
        self._raised: set[str] = set()

    def count_conversations(self) -> None:
        """Count all that can be counted now."""
        quiet = filter(self._backlog.is_quiet, self._backlog.conversations(self._store))
        for page in in_pages(quiet, _CONVERSATIONS_AT_ONCE):
            self._save({id: traits for conversation in page for id, traits in self._count(conversation).items()})

    def note_outages(self, *, traffic: bool, judge: bool | None) -> None:
        """Raise, continue or end the alarms about these two. `None` says that the judge was not tried."""
        state, now = self._state, self._backlog.now
        for alarm, is_out in (
            (self._alarm("traffic", state.traffic.arrived, kind="traffic"), traffic),
            (self._alarm("judge", now, kind="judge", cause="judge"), judge),
        ):
            if is_out and alarm.kind in state.outages:
                self.continuing[state.outages[alarm.kind]] = alarm
            elif is_out:
                state.outages[alarm.kind] = alarm.id
                self._new.append(asdict(alarm))
            elif is_out is not None:
                state.outages.pop(alarm.kind, None)
        self._save({})

    def _save(self, counted: Mapping[str, Sequence[str] | None]) -> None:
        record_counting(self._store, self._backlog.source, self._state.as_json(), self._new, counted)
        self._new = []

    def _count(self, conversation: UncountedConversation) -> dict[str, Sequence[str] | None]:
        """Count a conversation for each trait that it has all its scores on. Return its messages' new marks.

        One that resumes on the same day is not counted again: its parts are not independent, and would make a baseline
        look surer. On a later day it is, or a log of sessions that never end would hardly be watched.
        """
        messages, segment = conversation.messages, self._state.segment_of(conversation.segment)
        done = [GAPS]
        before = (
            {GAPS, *self._traits} if conversation.has_counted else {name for each in messages for name in each.counted}
        )
        if any(GAPS not in each.counted for each in messages):
            self._state.traffic.add(conversation.at)
        if GAPS not in before:
            self._observe(segment, None, {"": float(any(each.is_gap for each in messages))}, conversation.at)
        for name, trait in self._traits.items():
            if trait.check or not any(self._backlog.awaits(each, trait) for each in messages):
                done.append(name)
                answers = {each.id: self._backlog.score_of(each, trait) for each in messages if name not in before}
                if scores := {id: score for id, score in answers.items() if score is not None}:
                    self._observe(segment, trait, scores, conversation.at)
        if len(done) > len(self._traits):
            return dict.fromkeys(each.id for each in messages)
        self.awaited += 1
        return {each.id: sorted({*done, *each.counted}) for each in messages if not set(done) <= set(each.counted)}

    def _observe(self, segment: str, trait: Trait | None, scores: Mapping[str, Value], at: float) -> None:
        name, fingerprint = (trait.name, self._backlog.spec.fingerprints[trait.name]) if trait else (GAPS, GAPS)
        own = self._state.segments.setdefault(segment, {}).setdefault(name, TraitWatch(fingerprint))
        for figure in figures_of(trait):
            values = {id: figure.of(score, trait) if trait else float(score) for id, score in scores.items()}
            detector = own.detectors.setdefault(figure.key, ChangeDetector())
            worst, earlier = max(values, key=values.__getitem__), own.examples.get(figure.key, [])
            is_example = trait and detector.size and values[worst] > detector.limit
            examples = [*(earlier if detector.recent_size else []), *[worst] * bool(is_example)][-_EXAMPLES:]
            own.examples[figure.key] = examples
            if rise := detector.add(fmean(values.values()), at, self._per_segment * len(self._state.segments)):
                self._raise(own, segment, trait, figure, rise)
        if trait and not trait.check and len(own.anchors) < ANCHORS and not own.alarms:
            # An id is a hash, so this is any one of the conversation's messages.
            own.anchors[min(scores)] = scores[min(scores)]

    def _raise(self, own: TraitWatch, segment: str, trait: Trait | None, figure: Figure, rise: Rise) -> None:
        # Each conversation gave one, and those after the baseline's are the change itself.
        own.anchors = dict(islice(own.anchors.items(), own.detectors[figure.key].size))
        alarm = self._alarm(
            [segment, trait and trait.name, figure],
            rise.since,
            kind="scores" if trait else "gaps",
            trait=trait and trait.name,
            choice=figure.choice,
            type=trait.scale.type if trait else "pass_fail",
            segment=segment or None,
            baseline=figure.as_reported(rise.baseline, trait),
            recent=figure.as_reported(rise.recent, trait),
            conversations=rise.conversations,
            examples=own.examples[figure.key],
            # Code does not change by itself.
            cause="agent" if trait is None or trait.check else None,
        )
        if rise.continues and figure.key in own.alarms:
            if own.alarms[figure.key] not in self._raised:
                self.continuing[own.alarms[figure.key]] = alarm
            return
        own.alarms[figure.key] = alarm.id
        self._raised.add(alarm.id)
        self._new.append(
            asdict(alarm) | {"rises": figure.rises, "rise": rise.recent - rise.baseline, "to_blame": not alarm.cause}
        )

    def _alarm(self, subject: object, since: float, **details: Any) -> Alarm:
        source, now = self._backlog.source, self._backlog.now
        return Alarm(
            id=digest([source, subject, since, now, len(self._raised)], 10),
            source=source,
            since=datetime.fromtimestamp(since, UTC),
            raised_at=datetime.fromtimestamp(now, UTC),
            **details,
        )

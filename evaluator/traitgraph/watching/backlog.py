"""The conversations that have yet to count for the alarms: which scores they wait for, and which they have."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from traitgraph.rubric.fingerprint import MISSING, Fingerprint
from traitgraph.rubric.material import view_of
from traitgraph.rubric.model import Trait
from traitgraph.rubric.precedence import unmet_requirement
from traitgraph.rubric.scales import NOT_APPLICABLE, Value
from traitgraph.scoring.spec import RunSpec
from traitgraph.selection import place_in_samples
from traitgraph.store.watches import UncountedConversation, UncountedMessage, read_uncounted
from traitgraph.watching.order import WatchOrder, property_behind
from traitgraph_graph.store import Store


class ToScore(NamedTuple):
    """Some messages, and the spec that gets what they wait for."""

    spec: RunSpec
    ids: Sequence[str]
    is_free: bool


@dataclass(frozen=True, kw_only=True)
class Backlog:
    """One watch's uncounted conversations, as a pass at the time `now` sees them."""

    source: str
    order: WatchOrder
    spec: RunSpec
    """Its judge is the one whose scores count, even if it cannot be asked today."""
    waits_for_judge: bool
    now: float

    def conversations(self, store: Store) -> Iterator[UncountedConversation]:
        """Yield them, oldest first."""
        return read_uncounted(store, self.source, self.spec.rubric.traits, property_behind(self.order.by))

    def is_quiet(self, conversation: UncountedConversation) -> bool:
        """Say whether a conversation can be taken to be over."""
        return not conversation.may_go_on or self.now - conversation.at >= self.order.quiet_seconds

    def score_of(self, message: UncountedMessage, trait: Trait) -> Value | None:
        """Return a message's score if it counts: one of today's wording and judge, or one that the log brought."""
        stored = message.scores.fingerprint(trait.name)
        counts = stored.state(self.spec.fingerprints[trait.name]) in ("current", "imported")
        score = message.scores.score(trait.name) if counts and stored.is_on_scale_of(trait) else None
        return None if score == NOT_APPLICABLE or (trait.unit == "conversation" and message.followed) else score

    def awaits(self, message: UncountedMessage, trait: Trait) -> bool:
        """Say whether a message lacks a score that it can be expected to get."""
        stored, today = message.scores.fingerprint(trait.name), self.spec.fingerprints[trait.name]
        if message.is_gap or trait.name in message.counted or stored.state(today) not in ("missing", "stale"):
            return False
        if unmet_requirement(stored, today) or (
            view_of(self.spec.rubric, trait).needs_context and not message.has_context
        ):
            return False
        is_judged = self.waits_for_judge and not (message.unsampled or message.is_given_up)
        return bool(trait.check) or (is_judged and self.spec.judge.covers(trait))

    def to_score(self, store: Store) -> list[ToScore]:
        """Return the work in its order: code checks, then the sample by its hash, so that a budget cuts at random."""
        traits = self.spec.rubric.traits
        stored: dict[str, set[Fingerprint]] = {name: {MISSING} for name in traits}
        checks, over, going_on = (list[tuple[float, float, int, str]]() for _ in range(3))
        for conversation in self.conversations(store):
            is_over = self.is_quiet(conversation) or not self.spec.of_conversations
            for number, message in enumerate(conversation.messages):
                due = [each for each in traits.values() if self.awaits(message, each)]
                place = place_in_samples(conversation.name) if due else 0.0, conversation.at, number, message.id
                for trait in due:
                    stored[trait.name].add(message.scores.fingerprint(trait.name))
                if any(each.check for each in due):
                    checks.append(place)
                if any(not each.check and (is_over or each.unit == "message") for each in due):
                    (over if is_over else going_on).append(place)

        def work(places: list[tuple[float, float, int, str]], names: Sequence[str], *, is_free: bool) -> ToScore:
            spec = replace(self.spec, fingerprints_to_replace={name: frozenset(stored[name]) for name in names})
            return ToScore(spec, [id for *_, id in sorted(places)], is_free)

        judged = [name for name, trait in self.spec.rubric.judged_traits.items() if self.spec.judge.covers(trait)]
        found = [
            work(checks, [name for name, trait in traits.items() if trait.check], is_free=True),
            work(over, judged, is_free=False),
            work(going_on, [name for name in judged if name not in self.spec.of_conversations], is_free=False),
        ]
        return [each for each in found if each.ids]

"""Has replayed turns judged, each as the message that it would have been in its conversation.

A turn is judged on the traits of single messages, and on the conversation trait that chose its point. One that only
calls tools is not applicable for traits that do not see tools. It is judged afresh even if it equals the stored reply:
that reply's score picked the point, perhaps in error, and would flatter any change. The judge sees the stored system
prompt, so that a laxer one cannot lower the bar.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from traitgraph.context import Context, ContextTurn, tools_since_prompt
from traitgraph.hashing import digest
from traitgraph.judges.protocol import Score
from traitgraph.message import Message
from traitgraph.readers.chats.branch import Branch
from traitgraph.readers.chats.turns import tool_call, tool_result
from traitgraph.replay.asking import with_cuts
from traitgraph.replay.points import Cut
from traitgraph.rubric.material import Material, by_view, sent_hash
from traitgraph.rubric.model import Trait
from traitgraph.rubric.scales import NOT_APPLICABLE
from traitgraph.scoring.session import RunSession
from traitgraph.scoring.spec import RunSpec
from traitgraph.store.evaluations import StoredEvaluation
from traitgraph.store.replays import StoredReplay, record_material, record_scores
from traitgraph.store.selecting import in_pages
from traitgraph_graph.store import Store

_ONLY_CALLS = Score(NOT_APPLICABLE, "The turn only calls tools, which this trait does not see.")


class TurnsToJudge:
    """Some turns that lack scores, as messages. Equal ones are one message, and so are judged once."""

    def __init__(self, spec: RunSpec, turns: Iterable[tuple[StoredReplay, Cut]]) -> None:
        self.settled: defaultdict[str, dict[str, Score]] = defaultdict(dict)
        """By turn, the scores that take no judge."""
        self.turns_of: defaultdict[tuple[tuple[str, ...], str], list[str]] = defaultdict(list)
        """The ids of the turns, by the traits that they lack and the id of their message."""
        self._spec = spec
        self._messages: defaultdict[tuple[str, ...], dict[str, StoredEvaluation]] = defaultdict(dict)
        for turn, cut in turns:
            lacking = [spec.rubric.traits[name] for name in unscored(turn, spec)]
            for unit in ("message", "conversation"):
                if traits := tuple(each.name for each in lacking if each.unit == unit and _applies(each, turn, cut)):
                    message = _as_message(turn, cut, is_whole=unit == "conversation")
                    self._messages[traits][message.id] = StoredEvaluation.unstored(message)
                    self.turns_of[traits, message.id].append(turn.id)
            self.settled[turn.id] = {each.name: _ONLY_CALLS for each in lacking if not _applies(each, turn, cut)}

    def __iter__(self) -> Iterator[tuple[RunSpec, list[StoredEvaluation]]]:
        """Yield the messages in groups that lack the same traits, each with the spec that asks for just those."""
        for traits, messages in self._messages.items():
            yield replace(self._spec, traits=traits), list(messages.values())


def unscored(turn: StoredReplay, spec: RunSpec) -> list[str]:
    """Return the traits on which a turn has no score under today's wording and judge."""
    return [name for name in turn.traits if turn.scores.fingerprint(name) != spec.fingerprints[name]]


def judge_turns(session: RunSession, store: Store, spec: RunSpec, turns: Sequence[StoredReplay]) -> None:
    """Get and store the scores that the answered turns lack."""
    for page in in_pages(each for each in turns if each.is_answered and unscored(each, spec)):
        due = TurnsToJudge(spec, with_cuts(store, page))
        record_scores(store, spec.run, due.settled, spec.fingerprints)
        for own, messages in due:
            turns_of = {each.message.id: due.turns_of[own.traits, each.message.id] for each in messages}
            views = [view for view, _ in by_view(spec.rubric, own.traits)]
            hashes = {
                each.message.id: [sent_hash(each.message, each.material, view) for view in views] for each in messages
            }
            record_material(store, {turn: hashes[id] for id in hashes for turn in turns_of[id]})
            session.begin_task("Judging", len(messages))
            scores = {
                turn: {name: score for name in own.traits if (score := each.score(name))}
                for each in session.answers(own, messages)
                for turn in turns_of[each.evaluation.message.id]
            }
            record_scores(store, spec.run, scores, spec.fingerprints)


def _applies(trait: Trait, turn: StoredReplay, cut: Cut) -> bool:
    """Say whether a trait can be asked of a turn. One without a word is only for traits that know of tools."""
    was_scored_as_a_call = cut.is_the_message and all(each.is_tool for each in cut.replaced)
    return bool(turn.content) or "tools" in trait.sees or trait.evidence or was_scored_as_a_call


def _as_message(turn: StoredReplay, cut: Cut, *, is_whole: bool) -> Message:
    """Return the turn as a reader would have. Its system prompt is the stored one, so both sides have one standard."""
    stored, calls = cut.stored, None
    context = stored.context or Context()
    for call in turn.tool_calls if turn.content else ():
        calls = ContextTurn("tool_call", call, calls)
    message = replace(stored, content=turn.content or "\n".join(turn.tool_calls), context=replace(context, after=calls))
    if not cut.is_the_message:
        before: ContextTurn | None = None
        for each in cut.before:
            before = each if each.before is before else each.retold(each.text, before)
        message = replace(
            message,
            prompt=next((each.text for each in reversed(cut.before) if each.kind == "user"), None),
            evidence=_evidence(before),
            # The reference of the last message is also that of its conversation, but of no earlier reply.
            context=replace(context, before=before, after=calls, reference=context.reference if is_whole else None),
        )
    material = Material.of(message)
    return replace(
        message, id=digest([material.text_hash, sorted(material.parts.items()), sorted(stored.meta.items())])
    )


def _evidence(before: ContextTurn | None) -> str | None:
    branch = Branch()
    for turn in tools_since_prompt(before):
        read = tool_call(None, turn.text) if turn.kind == "tool_call" else tool_result(turn.text)
        branch = branch.with_evidence(read.evidence or "")
    return branch.evidence_text()

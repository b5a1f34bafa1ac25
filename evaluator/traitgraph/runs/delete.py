"""`delete`: removes replies, and mends the conversations that they were part of.

When the last reply goes, the one before takes over the conversation's scores, which stay in the rates as stale. Scores
that saw a deleted reply lose their explanations.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import partial

from traitgraph.context import ContextTurn, backwards
from traitgraph.deleted_replies import ENDING_GAP, all_turns, marks_of, own_turns, turns_before, turns_of, with_gaps
from traitgraph.intake.revising import revision_to
from traitgraph.message import Message
from traitgraph.rubric.derived import Derivation
from traitgraph.rubric.scales import NOT_APPLICABLE
from traitgraph.scoring.context import RunContext
from traitgraph.signals.measure import SignalReader
from traitgraph.store.catalog import read_catalog
from traitgraph.store.evaluations import read_evaluations
from traitgraph.store.history import Promotion, read_histories
from traitgraph.store.judgments import Judgment
from traitgraph.store.leases import announce_change
from traitgraph.store.messages import link_messages
from traitgraph.store.runs import finish_run, new_run_id, start_run
from traitgraph.store.selecting import in_pages
from traitgraph.store.writing.deleting import (
    MessagePlace,
    delete_messages,
    messages_after,
    messages_saying,
    messages_with_turns,
    read_places,
    remember_deleted,
)
from traitgraph.store.writing.editor import Editor, edit
from traitgraph.store.writing.revisions import Revision, revise
from traitgraph_graph.store import Store

# A shorter text, such as "Done.", may be in an unrelated history by chance, so its prompt must be there too.
_SHORTEST_DISTINCTIVE = 30


def delete(store: Store, context: RunContext, ids: Collection[str]) -> int:
    """Remove messages for good, leave a gap where others repeat them, and return how many there were.

    The others are mended first, so a command that is cut short can be given again.
    """
    deletion = _Deletion(store, read_places(store, ids), SignalReader(context.settings.filler_phrases))
    for page in in_pages(sorted(deletion.doomed)):
        deletion.leave_gaps(page)
    deletion.close_the_ranks()
    deleted = delete_messages(store, deletion.doomed)
    announce_change(store, [*deletion.doomed, *deletion.changed])
    return deleted


class _Deletion:
    """Mends what is left when the `doomed` messages go."""

    def __init__(self, store: Store, doomed: Mapping[str, MessagePlace], reader: SignalReader) -> None:
        self.doomed = doomed
        self.changed: set[str] = set()
        self._store, self._reader = store, reader
        self._derivations = read_catalog(store).derivations()
        self._survivors_before: dict[str, str | None] = {}

    def leave_gaps(self, ids: Sequence[str]) -> None:
        """Take these replies out of the context of the messages that stay, and remember them where any do."""
        replies = {each.message.id: each.with_context() for each in read_evaluations(self._store, ids)}
        later = {id: after for id, after in messages_after(self._store, ids) if id not in self.doomed}
        distinctive = {each.content: id for id, each in replies.items()}
        others = [id for id in messages_with_turns(self._store, distinctive) if id not in self.doomed]
        for id, text in messages_saying(self._store, distinctive) if others else ():
            if id not in self.doomed:
                distinctive.pop(text, None)
        keepers = {id: survivor for id in replies if (survivor := self._survivor_before(id))}
        marks: dict[str, set[str]] = defaultdict(set)
        for page in in_pages(sorted({*later, *others})):
            places, revisions = read_places(self._store, page), []
            for stored in read_evaluations(self._store, page):
                message = stored.with_context()
                before = turns_before(message)
                gone = {id: turns_of(replies[id], before) for id in later.get(message.id, ()) if id in replies}
                for turn in all_turns(message.context):
                    if (
                        turn.kind != "user"
                        and turn.text in distinctive
                        and _is_copy(turn, replies[distinctive[turn.text]])
                    ):
                        gone.setdefault(distinctive[turn.text], []).append(turn)
                for id, turns in gone.items():
                    keepers.setdefault(id, message.id)
                    marks[id].update(marks_of(_placed(message, places[message.id]), turns))
                mended = with_gaps(message, [turn for turns in gone.values() for turn in turns])
                if mended is not message:
                    revisions.append(revision_to(mended, message, followed=stored.material.followed, forgets=True))
            self._revise(revisions)
        for id in keepers:
            # A last reply is in nobody's context yet, but will be once its log has grown.
            marks[id].update(marks_of(_placed(replies[id], self.doomed[id]), own_turns(replies[id])))
        remember_deleted(self._store, keepers, marks)

    def close_the_ranks(self) -> None:
        """Link the messages on both sides of each gap, and give a conversation that has lost its end a new one."""
        links, lost_ends = list[tuple[str, str]](), dict[str, str]()
        for id, place in self.doomed.items():
            if before := self._survivor_before(id):
                links += [(follower, before) for follower in place.followers if follower not in self.doomed]
                lost_ends |= {} if place.followers else {before: id}
        for page in in_pages(links):
            link_messages(self._store, page)
        places = read_places(self._store, lost_ends)
        ends = {id: lost_ends[id] for id, place in places.items() if set(place.followers) <= self.doomed.keys()}
        for evaluations in in_pages(read_evaluations(self._store, ends)):
            self._revise([_as_the_end(each.with_context()) for each in evaluations])
        _hand_over_scores(self._store, ends, self._derivations)

    def _survivor_before(self, id: str) -> str | None:
        """Return the nearest message before a doomed one that stays."""
        passed: dict[str, None] = {}
        at: str | None = id
        while at and at in self.doomed and at not in self._survivors_before and at not in passed:
            passed[at] = None
            at = next(iter(self.doomed[at].follows), None)
        found = self._survivors_before.get(at) if at and at in self.doomed else at
        self._survivors_before |= dict.fromkeys(passed, found)
        return found

    def _revise(self, revisions: Sequence[Revision]) -> None:
        revise(self._store, revisions, self._reader.measure, self._derivations)
        self.changed.update(each.message.id for each in revisions)


def _is_copy(turn: ContextTurn, reply: Message) -> bool:
    """Say whether a turn that has a reply's text is that reply."""
    asked = next((each.text for each in backwards(turn) if each.kind == "user"), None)
    return len(reply.content) >= _SHORTEST_DISTINCTIVE or (asked is not None and asked == reply.prompt)


def _placed(message: Message, place: MessagePlace) -> Message:
    return replace(message, agent=place.agent, conversation=place.conversation)


def _as_the_end(message: Message) -> Revision:
    ended = replace(message, context=message.context and replace(message.context, after=ENDING_GAP))
    return Revision(message=ended, followed=False, ends_now=True, new_context=True)


def _hand_over_scores(store: Store, ends: Mapping[str, str], derivations: Sequence[Derivation]) -> None:
    """Give each new last message the old one's scores of the whole conversation, so that it stays in the rates.

    They are outdated, since they saw the reply that goes, and the words that came with them go too.
    """
    traits = [name for each in derivations for name, trait in each.rubric.traits.items() if trait.unit != "message"]
    run, has_started = new_run_id(), False
    for page in in_pages(ends if traits else ()):
        histories = read_histories(store, (ends[id] for id in page))
        standing = ((id, histories[ends[id]].standing(trait)) for id in page for trait in traits)
        if scores := [(id, each) for id, each in standing if each and each.score not in (None, NOT_APPLICABLE)]:
            start_run(store, run, "delete")
            has_started = True
            edit(store, (id for id, _ in scores), partial(_promote_copies, run, scores), derivations, run)
    if has_started:
        finish_run(store, run, "finished")


def _promote_copies(run: str, scores: Sequence[tuple[str, Promotion]], editor: Editor) -> None:
    for id, was in scores:
        assert was.score is not None
        copy = Judgment(
            run=run,
            purpose="handover",
            judge=was.fingerprint.kind,
            text_hash="",
            wanted={was.trait: was.fingerprint},
            scores={was.trait: was.score},
            explanations={was.trait: "Given to the conversation before its last reply was deleted."},
        )
        editor.nodes[id].add_judgment(copy)
        editor.nodes[id].promote(copy, copy.wanted, run=run, text_hash=copy.text_hash, seen=())

"""From turns to messages: gives each reply its id, prompt, evidence and context, and the message before it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from itertools import islice

from traitgraph.context import Context, ContextTurn, backwards
from traitgraph.message import Message, MetaValue
from traitgraph.readers.chats.branch import Branch
from traitgraph.readers.chats.thinking import notice_stray_tag
from traitgraph.readers.chats.turns import Turn, as_seen, safely_cut, within_limit
from traitgraph.readers.values import ids, storable
from traitgraph.readers.values.reading import Reading, quoted
from traitgraph.readers.values.trials import usual_case

_NEVER_REPLIED = "it only called tools, and never replied; --actions makes messages of the calls"


@dataclass(slots=True)
class _HeldMessage:
    """A message that is not handed over yet, since it may turn out to be the last of its turn or of its branch."""

    id: str
    content: str
    turn: Turn
    branch: Branch
    """Up to the message, but without it."""
    is_reply: bool
    ending: ContextTurn | None = None
    """The latest turn of its branch, for as long as no message follows it."""
    is_followed: bool = False

    def after(self) -> ContextTurn | None:
        """Return the turns that follow the last message of a branch, as a chain of their own."""
        if self.is_followed or self.ending is None:
            return None
        start = self.branch.turns.depth if self.branch.turns else 0
        own_kind, own_left = ("assistant", 1) if self.is_reply else ("tool_call", len(self.turn.calls))
        chain = None
        for turn in reversed(list(islice(backwards(self.ending), self.ending.depth - start))):
            if own_left and turn.kind == own_kind:
                own_left -= 1
            else:
                chain = turn.retold(turn.text, chain)
        return chain


class TurnCollector:
    """Collects one conversation's turns, and makes a message of each reply."""

    def __init__(
        self,
        reading: Reading,
        *,
        name: str | None = None,
        agent: str | None = None,
        time: datetime | None = None,
        meta: Mapping[str, MetaValue] | None = None,
        reference: str | None = None,
        trial_key: str | None = None,
        case: str | None = None,
        tool_definitions: str | None = None,
        overrules_turns: bool = False,
        is_request: bool = False,
        turns_have_ids: bool = False,
    ) -> None:
        """Start a conversation. Its `reference` is the answer that its last reply should give.

        `trial_key` is for a conversation that is one trial as a whole. Otherwise each prompt begins a trial.
        `overrules_turns` makes `agent` the agent even of turns that name their own.
        `is_request` is for one call in a log of them, whose history may repeat the responses before it.
        `turns_have_ids` says that every reply brings its own id, so that there is no history to hash.
        """
        self._hashes_history = not turns_have_ids
        self._overrules_turns, self._is_request = overrules_turns, is_request
        self._trial_key, self._own_name = trial_key, name
        self._blanks: dict[str, tuple[str, _HeldMessage]] = {}
        """By the hash of the prompts so far: each empty reply that nothing has made up for yet, and its place."""
        self._reading, self._name, self._agent, self._time, self._meta = reading, name, agent, time, meta or {}
        self._reference, self._case, self._options = reference, case, reading.options
        self.root = self.tip = Branch(history=name or "", tool_definitions=tool_definitions)
        self._ends_in_a_result = False
        self._drafts: list[_HeldMessage] = []
        self._drafts_by_id: dict[str | None, _HeldMessage] = {}

    def add(self, turn: Turn, after: Branch | None = None) -> Branch:
        """Add a turn at the end of a branch (by default, after the turn added last), and return the longer branch."""
        if turn.role == "assistant":
            notice_stray_tag(self._reading, turn.text)
        if turn.unknown_block:
            kind = quoted(turn.unknown_block)
            self._reading.notice_of_kind(
                "block", f'blocks of the type {kind} were left out: to read one, make it "text"'
            )
        branch, turn = after or self.tip, as_seen(turn)
        evidence = storable.trimmed(turn.evidence)
        text = None if evidence else storable.trimmed(turn.text)
        if self._hashes_history and (hashed := text if turn.hashed is None else storable.trimmed(turn.hashed)):
            agent = self._agent_of(turn) if turn.role == "assistant" else None
            history = ids.history_id(branch.history, "tool" if evidence else turn.role, agent, hashed)
            branch = branch._replace(history=history)
        if turn.interjects:
            prompt = "\n\n".join(filter(None, [branch.prompt, text]))
            branch = branch._replace(prompt=within_limit(prompt) or None)
        elif turn.role == "user":
            # A user's turn with no text, such as a picture, is still not answered by the words of the turn before.
            branch = branch.asked(text or (None if branch.answered else branch.prompt))
        elif turn.role == "command" and branch.answered:
            branch = branch.asked(None)
        elif evidence:
            branch = branch.with_evidence(safely_cut(evidence, turn, self._reading.redactor))
        elif turn.is_recalled and not self._was_a_response(text, branch):
            branch = branch._replace(answered=branch.answered or text is not None)
        elif turn.role == "assistant" and text is not None:
            branch = self._add_reply(turn, text, branch)
        elif turn.role == "assistant" and any(turn.calls):
            branch = self._add_action(turn, branch)
        elif turn.role == "assistant" and not branch.has_just_replied:
            blank = _HeldMessage(turn.id or branch.history, "", turn, branch, is_reply=True)
            self._blanks[branch.prompts] = self._reading.where, blank
        if not self._options.no_context:
            branch = branch.with_context(turn)
            for last in (branch.latest, branch.latest_reply):
                if draft := self._drafts_by_id.get(last):
                    draft.ending = branch.turns
        self.tip, self._ends_in_a_result = branch, turn.role == "tool_result"
        return branch

    def take_messages(self) -> list[Message]:
        """Return the messages that have not been taken yet. Call it when the conversation has ended.

        Its gaps are noted with the reading.
        """
        messages = self._take(len(self._drafts))
        for where, blank in self._blanks.values():
            self._reading.gaps.add(where, self._message(blank), blank.turn.error)
        self._blanks.clear()
        return messages

    def take_record(self) -> list[Message]:
        """Return what `take_messages` does, for a conversation that is one record of a file and has no forks."""
        record = self._reading.new_record(has_id=self._own_name is not None)
        if self._ran_tools_and_never_replied():
            silence = Turn(role="assistant", text="", error=_NEVER_REPLIED)
            blank = _HeldMessage(self.tip.history, "", silence, self.tip, is_reply=True)
            self._blanks[self.tip.prompts] = self._reading.where, blank
        return [replace(message, record=record) for message in self.take_messages()]

    def _ran_tools_and_never_replied(self) -> bool:
        """Say whether this is a trial of a case that gives no message at all, and so would go uncounted."""
        is_trial = (self._case or usual_case(self._meta)) is not None
        return is_trial and self._ends_in_a_result and self.tip.latest is None and not self._blanks

    def start_afresh(self) -> None:
        """Begin another trial under the same name. Its ids go on from the last one's, as stored ids rest on that."""
        self.tip = self.root._replace(history=self.tip.history, prompts=self.tip.prompts)

    def go_back(self, branch: Branch) -> None:
        """Go on from an earlier branch, as after turns were taken back. Ids still hash those turns."""
        self.tip = branch._replace(history=self.tip.history)

    def drop_gaps(self) -> bool:
        """Forget the empty replies, for a reader that notes its gaps itself, and return whether there were any."""
        blanks, self._blanks = self._blanks, {}
        return bool(blanks)

    def take_settled_messages(self) -> list[Message]:
        """Return the messages that no later turn can change, in a conversation that does not fork."""
        if self._name is None:
            return []
        settled = len(self._drafts)
        if not self._options.no_context:
            settled = next((at for at, draft in enumerate(self._drafts) if not draft.is_followed), settled)
        if self._options.final_only:
            while settled and self._drafts[settled - 1].branch.before_prompt == self._prompt_after(settled):
                settled -= 1
        return self._take(settled)

    def _prompt_after(self, count: int) -> str | None:
        """Return what marks the turn of the message after the first `count`, which may be still to come."""
        return (self._drafts[count].branch if count < len(self._drafts) else self.tip).before_prompt

    def _agent_of(self, turn: Turn) -> str | None:
        return self._reading.agent((self._agent if self._overrules_turns else None) or turn.agent or self._agent)

    def _was_a_response(self, text: str | None, branch: Branch) -> bool:
        """Say whether a reply in a request's history is an earlier record's message, which this record continues."""
        return self._is_request and text is not None and branch.history in self._reading.responses

    def _add_reply(self, turn: Turn, text: str, branch: Branch) -> Branch:
        message_id = turn.id or branch.history
        # A conversation with no name takes one from its first reply, which stays the same as it grows.
        self._name = self._name or message_id[:16]
        self._blanks.pop(branch.prompts, None)
        if self._is_request:
            self._reading.responses.add(message_id)
        self._keep(_HeldMessage(message_id, text, turn, branch, is_reply=True))
        return branch._replace(latest=message_id, latest_reply=message_id, answered=True, has_just_replied=True)

    def _add_action(self, turn: Turn, branch: Branch) -> Branch:
        self._blanks.pop(branch.prompts, None)
        if not self._options.actions:
            self._reading.actions_left_out += 1
            return branch
        content = storable.trimmed(within_limit("\n".join(turn.calls))) or ""
        # The branch's history does not take this hash, so later ids are the same with and without `--actions`.
        place = f"{branch.history}/{branch.latest}"
        message_id = turn.id or ids.history_id(place, "action", self._agent_of(turn), content)
        self._keep(_HeldMessage(message_id, content, turn, branch, is_reply=False))
        return branch._replace(latest=message_id)

    def _keep(self, draft: _HeldMessage) -> None:
        # An action does not take the ending from the reply before it, whose context must not depend on `--actions`.
        for before in (draft.branch.latest, draft.branch.latest_reply):
            if (earlier := self._drafts_by_id.get(before)) and (draft.is_reply or not earlier.is_reply):
                earlier.is_followed = True
        self._drafts.append(draft)
        self._drafts_by_id[draft.id] = draft

    def _take(self, count: int) -> list[Message]:
        drafts, self._drafts = self._drafts[:count], self._drafts[count:]
        for draft in drafts:
            self._drafts_by_id.pop(draft.id, None)
        if drafts:
            self._name = self._name or drafts[0].id[:16]
        if self._options.final_only:
            # At a fork, a reply can be continued on one branch and be the last of its turn on the other.
            continued = {draft.branch.latest for draft in drafts if draft.branch.latest != draft.id}
            continued -= {draft.branch.before_prompt for draft in drafts}
            drafts = [draft for draft in drafts if draft.id not in continued]
        return [self._message(draft) for draft in drafts]

    def _message(self, draft: _HeldMessage) -> Message:
        turn, branch = draft.turn, draft.branch
        follows = branch.before_prompt if self._options.final_only else branch.latest
        reference = turn.reference or (self._reference if draft.is_reply and not draft.is_followed else None)
        return Message(
            id=draft.id,
            content=draft.content,
            prompt=branch.prompt,
            evidence=branch.evidence_text(),
            context=Context(
                system=branch.system,
                before=branch.turns,
                after=draft.after(),
                reference=reference,
                tool_definitions=branch.tool_definitions,
            ),
            agent=self._agent_of(turn),
            source=self._reading.source,
            source_id=turn.source_id,
            conversation=turn.conversation or self._name,
            case=turn.case or self._case,
            created_at=turn.time or self._time,
            follows=None if follows == draft.id else follows,
            meta={**self._meta, **turn.meta},
            scores=turn.scores,
            trial_key=turn.trial_key
            or self._trial_key
            or ids.trial_key(self._own_name, turn.conversation, branch.prompts),
        )

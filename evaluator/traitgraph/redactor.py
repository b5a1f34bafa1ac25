"""Takes secrets, and texts that were redacted by hand, out of a whole message and out of what was said about it."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import takewhile

from traitgraph.context import Context, ContextTurn, backwards
from traitgraph.message import Gap, Message, MetaValue
from traitgraph.redaction import (
    name_without_secrets,
    secrets_in,
    secrets_in_value,
    value_without_secrets,
    without_secrets,
)
from traitgraph.redaction.by_hand import HiddenText, HiddenTexts
from traitgraph.redaction.stand_ins import MARK

_CUT = r" \[[\d,]+ characters left out\] "
_KEY_LIKE = r"(?=[\w+/=-]*\d)(?=[\w+/=-]*[A-Za-z])[\w+/=-]{16,}"
_KEY_AT_A_CUT = re.compile(rf"(?<![\w+/=-]){_KEY_LIKE}(?={_CUT})|(?<= left out\] ){_KEY_LIKE}")
_WORD = re.compile(r"[\w+/=-]{8,}")
_SHORTEST_PIECE = 4
_TURNS_REMEMBERED = 20_000

Removed = Mapping[str, str]
"""Each text that is taken out, with its stand-in."""


class Redactor:
    """Redacts messages. With `all_secrets` off, it changes only the texts that hold one of `by_hand`.

    Those lose their secrets too, so that they equal what a later ingest makes of them.
    """

    def __init__(self, by_hand: Iterable[HiddenText] = (), *, all_secrets: bool) -> None:
        self._by_hand = HiddenTexts(by_hand)
        self._all_secrets = all_secrets
        self._chains: dict[str, tuple[ContextTurn, Removed]] = {}
        self._system: tuple[str, str, Removed] = ("", "", {})

    def __bool__(self) -> bool:
        return self._all_secrets or bool(self._by_hand)

    def redact(self, message: Message) -> tuple[Message, Removed]:
        """Return the message with stand-ins, and what they stand for. Its id stays."""
        removed: dict[str, str] = {}

        def text(value: str | None) -> str | None:
            return value and self._text(value, removed)

        def name(value: str | None) -> str | None:
            if value and text(value) != value:
                return self._by_hand.removed_from(name_without_secrets(value))
            return value

        context = message.context and self._context(message.context, removed)
        changed = replace(
            message,
            context=context,
            content=self._text(message.content, removed),
            prompt=text(message.prompt),
            evidence=text(message.evidence and self._mended_at_its_cuts(message, removed)),
            meta={key: self._value(key, value, removed) for key, value in message.meta.items()},
            source=text(message.source),
            source_id=name(message.source_id),
            conversation=name(message.conversation),
        )
        return (changed if removed else message), removed

    def redact_gap(self, gap: Gap) -> tuple[Gap, Removed]:
        """Return a gap with stand-ins, as `redact` does a message."""
        shared = ("prompt", "source", "source_id", "conversation", "meta")
        blank, removed = self.redact(Message(id=gap.id, content="", **{name: getattr(gap, name) for name in shared}))
        return replace(gap, **{name: getattr(blank, name) for name in shared}), removed

    def words(self, text: str, removed: Removed) -> str:
        """Return what a judge or a person wrote, without what was `removed` from the message that it is about.

        They may repeat a password without its name, or only the start of a key.
        """
        text = self._text(replaced(text, removed), {})
        keys = [(secret, stand_in) for secret, stand_in in removed.items() if len(secret) == len(stand_in)]

        def is_part_of_a_key(word: str) -> bool:
            return any(word in secret and word not in stand_in for secret, stand_in in keys)

        return _WORD.sub(lambda word: MARK if is_part_of_a_key(word[0]) else word[0], text) if keys else text

    def _text(self, text: str, removed: dict[str, str]) -> str:
        named = self._by_hand.found_in(text)
        if not (named or self._all_secrets):
            return text
        secrets = secrets_in(text)
        clean = self._by_hand.removed_from(without_secrets(text) if secrets else text)
        removed.update(named | dict(secrets))
        return clean

    def _value(self, key: str, value: MetaValue, removed: dict[str, str]) -> MetaValue:
        named = self._by_hand.found_in(str(value))
        if not (named or self._all_secrets):
            return value
        removed.update(named | dict(secrets_in_value(key, value)))
        clean = value_without_secrets(key, value)
        return self._by_hand.removed_from(str(clean)) if named else clean

    def _context(self, context: Context, removed: dict[str, str]) -> Context:
        if context.system and context.system != self._system[0]:
            in_system: dict[str, str] = {}
            self._system = context.system, self._text(context.system, in_system), in_system
        removed.update(self._system[2] if context.system else {})
        return Context(
            system=context.system and self._system[1],
            before=self._chain(context.before, removed),
            after=self._chain(context.after, removed),
            reference=context.reference and self._text(context.reference, removed),
        )

    def _chain(self, latest: ContextTurn | None, removed: dict[str, str]) -> ContextTurn | None:
        """Redact a chain of turns. Each is looked at once, however many messages come after it."""
        if latest is None:
            return None
        if len(self._chains) > _TURNS_REMEMBERED:
            self._chains.clear()
        for turn in reversed(list(takewhile(lambda turn: turn.id not in self._chains, backwards(latest)))):
            before, earlier = self._chains[turn.before.id] if turn.before else (None, {})
            own: dict[str, str] = {}
            text = self._text(turn.text, own)
            so_far = {**earlier, **own} if own else earlier
            self._chains[turn.id] = ContextTurn(turn.kind, text, before) if so_far else turn, so_far
        clean, so_far = self._chains[latest.id]
        removed.update(so_far)
        return clean

    def _mended_at_its_cuts(self, message: Message, removed: dict[str, str]) -> str:
        """Return the evidence without the pieces of secrets that shortening it has made hard to recognise."""
        evidence = message.evidence or ""
        if self._all_secrets and not (message.context and message.context.before):
            # With no whole turn to go by, whatever could be half of a key is taken for one.
            removed.update({piece: MARK for piece in _KEY_AT_A_CUT.findall(evidence) if MARK not in piece})
        return without_pieces(evidence, removed)


def replaced(text: str, removed: Removed) -> str:
    """Return the text with a stand-in for each of these, in one pass and the longest first."""
    found = sorted((each for each in removed if each in text), key=len, reverse=True)
    # A short password may be part of an ordinary word.
    patterns = (re.escape(each) if len(each) >= 8 else rf"(?<![^\W_]){re.escape(each)}(?![^\W_])" for each in found)
    return re.sub("|".join(patterns), lambda match: removed[match[0]], text) if found else text


def without_pieces(evidence: str, removed: Removed) -> str:
    """Return evidence that has been cut without these texts, and without the starts and ends of them at its cuts."""
    if not removed or len(parts := re.split(f"({_CUT})", evidence)) == 1:
        return evidence
    for text in removed:
        for at in range(1, len(parts), 2):
            head, tail = parts[at - 1], parts[at + 1]
            sizes = range(min(len(text) - 1, max(len(head), len(tail))), _SHORTEST_PIECE - 1, -1)
            if size := next((size for size in sizes if head.endswith(text[:size])), 0):
                parts[at - 1] = head[:-size] + MARK
            if size := next((size for size in sizes if tail.startswith(text[-size:])), 0):
                parts[at + 1] = MARK + tail[size:]
    return replaced("".join(parts), removed)

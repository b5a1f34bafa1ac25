"""Replaces the secrets in whole messages, as they are read or in the store, and counts them."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import takewhile
from typing import Any

from traitgraph.context import Context, ContextTurn, backwards
from traitgraph.message import ExportedScore, Message, MetaValue, MissingReply
from traitgraph.redaction import MARK, kind_named, name_without_secrets, redact, secrets_in_value, value_without_secrets
from traitgraph.redaction.by_hand import HiddenText, HiddenTexts
from traitgraph.redaction.named import looks_random
from traitgraph.redaction.pieces import Removed, keys_at_cuts, replaced, without_parts_of_keys, without_pieces

_REMEMBERED_CHARACTERS = 4_000_000
_CHARACTERS_AN_ENTRY = 200


class Redactor:
    """Replaces secrets, and texts that were redacted by hand. What holds none comes back as the very same object.

    Without `all_secrets`, only the texts that hold one of `by_hand` change. Those lose their secrets too, so that they
    equal what a later ingest makes of them.

    Each message of a conversation repeats the turns before it, so the latest texts and turns are remembered.
    """

    _repeats: "_RepeatRemover | None" = None

    def __init__(self, by_hand: Iterable[HiddenText] = (), *, all_secrets: bool) -> None:
        self._by_hand, self._all_secrets = HiddenTexts(by_hand), all_secrets
        self._is_on = all_secrets or bool(self._by_hand)
        self._found: set[int] = set()
        self._texts: dict[str, tuple[str, Removed] | None] = {}
        self._turns: dict[str, ContextTurn | None] = {}
        """By id, what replaces each turn. Here and above, `None` says that nothing does."""
        self._held: dict[str, dict[str, str]] = {}
        """By a turn's id, the secrets in it and in those before it."""
        self._remembered = 0

    @property
    def count(self) -> int:
        """The number of different secrets that were replaced."""
        return len(self._found)

    def text(self, text: str) -> str:
        """Return the text without its secrets."""
        found = self._look_up(text) if self._is_on else None
        return found[0] if found else text

    def name(self, name: str) -> str:
        """Return an id or a name without its secrets, and still distinct from every other."""
        return name if self.text(name) is name else self._by_hand.removed_from(name_without_secrets(name))

    def message(self, message: Message, *, left_out: str | None = None) -> Message:
        """Return the message without its secrets. Its id and `follows` are hashes of the raw text, and stay.

        A secret that one of its texts gives away, or the evidence that is `left_out`, goes from all of them.
        """
        if not self._is_on:
            return message
        clean: dict[str, Any] = {
            **{part: self._optional(getattr(message, part)) for part in ("content", "prompt", "evidence")},
            **self._names(message),
            "meta": self._meta(message.meta),
            "context": message.context and self._context(message.context, message.content),
            "exported_scores": self._origins(message.exported_scores),
        }
        changed = {part: value for part, value in clean.items() if value is not getattr(message, part)}
        if not (changed or left_out):
            return message
        return self._without_repeats(replace(message, **changed) if changed else message, message, left_out)

    def _without_repeats(self, clean: Message, raw: Message, left_out: str | None) -> Message:
        """Take a message's secrets out of those of its texts that repeat them with nothing to tell what they are."""
        context = raw.context or Context()
        held = self.held_by(replace(raw, context=replace(context, before=None))) | self._held_up_to(context.before)
        held |= redact(left_out)[1] if left_out else {}
        if not (known := {secret: stand_in for secret, stand_in in held.items() if looks_random(secret)}):
            return clean
        if self._repeats is None or self._repeats.known != known:
            self._repeats = _RepeatRemover(known)
        return self._repeats.message(clean)

    def _held_up_to(self, latest: ContextTurn | None) -> dict[str, str]:
        new = list(takewhile(lambda turn: turn.id not in self._held, backwards(latest)))
        known = new[-1].before if new else latest
        held = self._held[known.id] if known else {}
        for turn in reversed(new):
            found = self._look_up(turn.text)
            held = self._held[turn.id] = {**held, **found[1]} if found else held
        return held

    def gap(self, gap: MissingReply) -> MissingReply:
        """Return the gap without its secrets."""
        if not self._is_on:
            return gap
        return replace(gap, prompt=self._optional(gap.prompt), meta=self._meta(gap.meta), **self._names(gap))

    def already_cut(self, message: Message) -> tuple[Message, Removed]:
        """Redact a message whose evidence was shortened with the secrets in it, and return those with it."""
        if self.message(message) is message and not (self._all_secrets and keys_at_cuts(message.evidence or "")):
            return message, {}
        removed = self.held_by(message)
        if self._all_secrets and not (message.context and message.context.before):
            removed |= keys_at_cuts(message.evidence or "")
        evidence = message.evidence and without_pieces(message.evidence, removed)
        return self.message(replace(message, evidence=evidence)), removed

    def held_by(self, item: Message | MissingReply) -> dict[str, str]:
        """Return what would be taken out of a message or a gap, each with its stand-in."""
        texts = [item.prompt, item.source, item.source_id, item.conversation, item.case, *map(str, item.meta.values())]
        if isinstance(item, Message):
            context = item.context or Context()
            texts += [item.content, item.evidence, context.system, context.reference, context.tool_definitions]
            texts += [turn.text for latest in (context.before, context.after) for turn in backwards(latest)]
        held = [found[1] for text in texts if text and (found := self._look_up(text))]
        held += [secrets_in_value(name, value) for name, value in item.meta.items() if self._all_secrets]
        return {secret: stand_in for each in held for secret, stand_in in each.items()}

    def words(self, text: str, removed: Removed) -> str:
        """Return what a judge or a person wrote, without what was `removed` from the message that it is about.

        They may repeat a password without its name, or only the start of a key.
        """
        return self.text(replaced(without_parts_of_keys(text, removed), removed))

    def forget(self) -> None:
        """Free what is remembered of texts and turns. The count stays."""
        self._texts, self._turns, self._held, self._remembered = {}, {}, {}, 0

    def _look_up(self, text: str) -> tuple[str, Removed] | None:
        """Return a text as it is to be, with what it loses, or `None` if it loses nothing."""
        if text not in self._texts:
            named = self._by_hand.found_in(text) if self._by_hand else {}
            clean, secrets = redact(text) if named or self._all_secrets else (text, {})
            self._count(secrets)
            self._make_room(text)
            self._texts[text] = (self._by_hand.removed_from(clean), secrets | named) if secrets or named else None
        return self._texts[text]

    def _count(self, secrets: Mapping[str, str]) -> None:
        # A key is one key however JSON has escaped it, and its stand-in says which.
        self._found.update(
            hash(secret if stand_in == MARK else stand_in.split("XXXX")[0]) for secret, stand_in in secrets.items()
        )

    def _names(self, item: Message | MissingReply) -> dict[str, Any]:
        # In a store an agent's name is a key, so a redaction by hand leaves it.
        parts = ("source", "source_id", "conversation", "case", *(() if self._by_hand else ("agent",)))
        return {part: (name := getattr(item, part)) and self.name(name) for part in parts}

    def _optional(self, text: str | None) -> str | None:
        return text and self.text(text)

    def _meta(self, meta: Mapping[str, MetaValue]) -> Mapping[str, MetaValue]:
        changed = {}
        for name, value in meta.items():
            holds_any = bool((isinstance(value, str) or self._by_hand) and self._look_up(str(value)))
            if holds_any or (self._all_secrets and kind_named(name)):
                self._count(secrets_in_value(name, value))
                clean = value_without_secrets(name, value)
                if holds_any or clean != value:
                    changed[name] = self._by_hand.removed_from(str(clean))
        return {**meta, **changed} if changed else meta

    def _origins(self, origins: Mapping[str, ExportedScore]) -> Mapping[str, ExportedScore]:
        return origins and {
            trait: replace(score, explanation=self._optional(score.explanation), rater=self._optional(score.rater))
            for trait, score in origins.items()
        }

    def _context(self, context: Context, reply: str) -> Context:
        clean = Context(
            system=self._optional(context.system),
            before=self._chain(context.before),
            after=self._chain(context.after),
            reference=context.reference and self._reference(context.reference, reply),
            tool_definitions=self._optional(context.tool_definitions),
        )
        return context if clean == context else clean

    def _reference(self, reference: str, reply: str) -> str:
        """Redact a reference answer so that a reply with another password does not come to equal it."""
        clean, held = self._look_up(reference) or (reference, {})
        others = {each: f"{MARK}_OTHER" for each, stand_in in held.items() if stand_in == MARK and each not in reply}
        return self.text(replaced(reference, others)) if others and MARK in self.text(reply) else clean

    def _chain(self, latest: ContextTurn | None) -> ContextTurn | None:
        new = list(takewhile(lambda turn: turn.id not in self._turns, backwards(latest)))
        known = new[-1].before if new else latest
        clean = known and (self._turns[known.id] or known)
        for turn in reversed(new):
            text = self.text(turn.text)
            clean = turn if text is turn.text and clean is turn.before else turn.retold(text, clean)
            self._make_room("" if clean is turn else text)
            self._turns[turn.id] = None if clean is turn else clean
        return clean

    def _make_room(self, text: str) -> None:
        if self._remembered > _REMEMBERED_CHARACTERS:
            self.forget()
        self._remembered += len(text) + _CHARACTERS_AN_ENTRY


class _RepeatRemover(Redactor):
    """Replaces secrets that are known already, and looks for no others."""

    def __init__(self, known: Removed) -> None:
        super().__init__(all_secrets=False)
        self.known, self._is_on = known, True

    def _look_up(self, text: str) -> tuple[str, Removed] | None:
        return None if (clean := replaced(text, self.known)) is text else (clean, {})

    def _names(self, item: Message | MissingReply) -> dict[str, Any]:
        return {}

    def _meta(self, meta: Mapping[str, MetaValue]) -> Mapping[str, MetaValue]:
        clean = {name: self.text(value) if isinstance(value, str) else value for name, value in meta.items()}
        return meta if clean == meta else clean

    def _without_repeats(self, clean: Message, raw: Message, left_out: str | None) -> Message:
        return clean

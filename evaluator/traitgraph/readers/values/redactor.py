"""Replaces the secrets in all that one file gives, and counts them."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import takewhile
from typing import Any

from traitgraph.context import Context, ContextTurn, backwards
from traitgraph.message import ExportedScore, Gap, Message, MetaValue
from traitgraph.redaction import MARK, kind_named, name_without_secrets, redact, secrets_in_value, value_without_secrets

_REMEMBERED_CHARACTERS = 4_000_000
_CHARACTERS_AN_ENTRY = 200


class Redactor:
    """Replaces secrets, unless it is told to keep them. What holds none comes back as the very same object.

    Each message of a conversation repeats the turns before it, so the latest texts and turns are remembered.
    """

    def __init__(self, *, keep_secrets: bool) -> None:
        self._keeps = keep_secrets
        self._found: set[int] = set()
        self._texts: dict[str, str | None] = {}
        self._turns: dict[str, ContextTurn | None] = {}
        """By id, what replaces each turn. Here and above, `None` says that nothing does."""
        self._remembered = 0

    @property
    def count(self) -> int:
        """The number of different secrets that were replaced."""
        return len(self._found)

    def text(self, text: str) -> str:
        """Return the text without its secrets."""
        if self._keeps:
            return text
        if text not in self._texts:
            clean, secrets = redact(text)
            self._count(secrets)
            self._make_room(text)
            self._texts[text] = clean if secrets else None
        return self._texts[text] or text

    def name(self, name: str) -> str:
        """Return an id or a name without its secrets, and still distinct from every other."""
        return name if self.text(name) is name else name_without_secrets(name)

    def message(self, message: Message) -> Message:
        """Return the message without its secrets. Its id and `follows` are hashes of the raw text, and stay."""
        if self._keeps:
            return message
        clean: dict[str, Any] = {
            **{part: self._optional(getattr(message, part)) for part in ("content", "prompt", "evidence")},
            **self._names(message),
            "meta": self._meta(message.meta),
            "context": message.context and self._context(message.context),
            "_exported": self._origins(message._exported),
        }
        changed = {part: value for part, value in clean.items() if value is not getattr(message, part)}
        return replace(message, **changed) if changed else message

    def gap(self, gap: Gap) -> Gap:
        """Return the gap without its secrets."""
        if self._keeps:
            return gap
        return replace(gap, prompt=self._optional(gap.prompt), meta=self._meta(gap.meta), **self._names(gap))

    def forget(self) -> None:
        """Free what is remembered of texts and turns. The count stays."""
        self._texts, self._turns, self._remembered = {}, {}, 0

    def _count(self, secrets: Mapping[str, str]) -> None:
        # A key is one key however JSON has escaped it, and its stand-in says which.
        self._found.update(
            hash(secret if stand_in == MARK else stand_in.split("XXXX")[0]) for secret, stand_in in secrets.items()
        )

    def _names(self, item: Message | Gap) -> dict[str, Any]:
        parts = ("agent", "source", "source_id", "conversation")
        return {part: (name := getattr(item, part)) and self.name(name) for part in parts}

    def _optional(self, text: str | None) -> str | None:
        return text and self.text(text)

    def _meta(self, meta: Mapping[str, MetaValue]) -> Mapping[str, MetaValue]:
        changed = {}
        for name, value in meta.items():
            is_suspect = kind_named(name) or (isinstance(value, str) and self.text(value) is not value)
            if is_suspect and (secrets := secrets_in_value(name, value)):
                self._count(secrets)
                changed[name] = value_without_secrets(name, value)
        return {**meta, **changed} if changed else meta

    def _origins(self, origins: Mapping[str, ExportedScore]) -> Mapping[str, ExportedScore]:
        return origins and {
            trait: replace(score, explanation=self._optional(score.explanation), rater=self._optional(score.rater))
            for trait, score in origins.items()
        }

    def _context(self, context: Context) -> Context:
        clean = Context(
            system=self._optional(context.system),
            before=self._chain(context.before),
            after=self._chain(context.after),
            reference=self._optional(context.reference),
        )
        return context if clean == context else clean

    def _chain(self, latest: ContextTurn | None) -> ContextTurn | None:
        new = list(takewhile(lambda turn: turn.id not in self._turns, backwards(latest)))
        known = new[-1].before if new else latest
        clean = known and (self._turns[known.id] or known)
        for turn in reversed(new):
            text = self.text(turn.text)
            clean = turn if text is turn.text and clean is turn.before else ContextTurn(turn.kind, text, clean)
            self._make_room("" if clean is turn else text)
            self._turns[turn.id] = None if clean is turn else clean
        return clean

    def _make_room(self, text: str) -> None:
        if self._remembered > _REMEMBERED_CHARACTERS:
            self.forget()
        self._remembered += len(text) + _CHARACTERS_AN_ENTRY

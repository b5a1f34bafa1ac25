"""What a trait is shown of a message, as hashes: how a changed reference makes just the right scores stale.

A part of the context is named as in a trait's `sees`, with three more: `all_tools` for a trait that sees both history
and tools, and `ending` and `ending_tools` for what follows the last message of a conversation.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TypeAlias

from traitgraph.context import Context
from traitgraph.hashing import digest
from traitgraph.message import Message, MetaValue
from traitgraph.rubric.model import META_PART, Rubric, Trait

Seen: TypeAlias = tuple[str, ...]
"""The parts that an answer was given on, each as `part=hash`. The hash of a part that was not there is empty."""

STORED_PARTS = ("system", "history", "tools", "all_tools", "reference", "ending", "ending_tools", "tool_definitions")
ENDS_LATER: Seen = ("ending=",)
"""What the answer saw that only marks a message as not the last of its conversation. Such an answer is no score."""
_IN_TURNS = frozenset(("history", "tools", "all_tools", "ending", "ending_tools"))


@dataclass(frozen=True)
class VisibleParts:
    """What some traits see besides the message and its prompt. Traits with the same view share a call."""

    parts: tuple[str, ...] = ()
    evidence: bool = False

    @property
    def needs_context(self) -> bool:
        """Whether it needs more than a message without a stored context has."""
        return any(not part.startswith(META_PART) for part in self.parts)

    @property
    def needs_turns(self) -> bool:
        return not _IN_TURNS.isdisjoint(self.parts)

    @property
    def required(self) -> list[str]:
        """The parts without which its traits do not apply to a message."""
        return [part for part in self.parts if part in ("reference", "ending") or part.startswith(META_PART)]

    @property
    def columns(self) -> list[str]:
        """The names of the meta columns that it sees."""
        return [part.removeprefix(META_PART) for part in self.parts if part.startswith(META_PART)]


def view_of(rubric: Rubric, trait: Trait) -> VisibleParts:
    """Return what a trait sees. It never depends on which other traits are being asked."""
    reads_context = trait.check is None or trait.check.kind == "python"
    return _view(trait.sees, whole=trait.unit == "conversation", evidence=reads_context and rubric.uses_evidence)


def parts_seen_by(trait: Trait) -> tuple[str, ...]:
    """Return the parts of the context that a trait sees."""
    return _view(trait.sees, whole=trait.unit == "conversation", evidence=False).parts


@lru_cache(maxsize=256)
def _view(sees: tuple[str, ...], *, whole: bool, evidence: bool) -> VisibleParts:
    parts = {*sees, *(("history", "ending") if whole else ())}
    if {"history", "tools"} <= parts:
        parts = parts - {"tools"} | {"all_tools", *(("ending_tools",) if whole else ())}
    # A table has no turns, and its evidence column stands in for the tool calls.
    return VisibleParts(tuple(sorted(parts)), evidence or "tools" in sees)


def by_view(rubric: Rubric, names: Iterable[str]) -> list[tuple[VisibleParts, list[Trait]]]:
    """Group traits into those that can be asked together: the same view, and all for the judge or all checks."""
    traits = [rubric.traits[name] for name in names]
    if rubric.sees_only_messages:
        return [(VisibleParts(evidence=rubric.uses_evidence), traits)] if traits else []
    groups: dict[tuple[VisibleParts, bool], list[Trait]] = {}
    for trait in traits:
        groups.setdefault((view_of(rubric, trait), trait.check is None), []).append(trait)
    return [(view, traits) for (view, _), traits in groups.items()]


def traits_beside(rubric: Rubric, trait: Trait) -> list[Trait]:
    """Return all the rubric's traits that could be asked together with this one, itself included."""
    return next(
        traits for _, traits in by_view(rubric, rubric.traits) if any(each.name == trait.name for each in traits)
    )


def context_hashes(context: Context | None) -> dict[str, str]:
    """Return the hash of each part that a context has. Stores keep these, so they must never change."""
    if context is None:
        return {}
    before, after = context.before, context.after
    hashes = {
        "system": context.system and digest(context.system),
        "history": before and before.text_hash,
        "tools": before and before.recent_tools_hash,
        "all_tools": before and before.id,
        "reference": context.reference and digest(context.reference),
        "ending": after and after.text_hash,
        "ending_tools": after and after.id,
        "tool_definitions": context.tool_definitions and digest(context.tool_definitions),
    }
    return {part: each for part, each in hashes.items() if each}


@dataclass(frozen=True, kw_only=True, slots=True)
class Material:
    """The hashes of all that a judge could be shown of one message, as it is now."""

    text_hash: str
    earlier_text_hashes: Sequence[str] = ()
    """Those that the message had with the same content and prompt, but other evidence."""
    has_context: bool = False
    followed: bool = False
    """Whether another message follows it in its conversation."""
    parts: Mapping[str, str] = field(default_factory=dict)
    meta: Mapping[str, MetaValue] = field(default_factory=dict)

    @classmethod
    def of(cls, message: Message, *, followed: bool = False, earlier_text_hashes: Sequence[str] = ()) -> "Material":
        """Return the material of a message that comes with its context."""
        return cls(
            text_hash=message.text_hash,
            earlier_text_hashes=earlier_text_hashes,
            has_context=message.context is not None,
            followed=followed,
            parts=context_hashes(message.context),
            meta=message.meta,
        )

    def revised(self, message: Message, *, new_words: bool, followed: bool) -> "Material":
        """Return what this becomes when its message does. `new_words` says that the content or the prompt changed."""
        earlier = [] if new_words else [*self.earlier_text_hashes, self.text_hash]
        kept = [each for each in earlier if each != message.text_hash]
        return Material.of(message, followed=followed or self.followed, earlier_text_hashes=kept)

    def redacted(self, message: Message) -> "Material":
        """Return what this becomes when its message is redacted."""
        return Material.of(message, followed=self.followed, earlier_text_hashes=self.earlier_text_hashes)

    def hash_of(self, part: str) -> str:
        """Return a part's hash, which is empty when the message has no such part."""
        if part.startswith(META_PART):
            value = self.meta.get(part.removeprefix(META_PART))
            return "" if value is None else digest(value)
        if part == "ending":
            return "" if self.followed else self.parts.get(part, "nothing")
        return self.parts.get(part, "")

    def seen(self, parts: Sequence[str]) -> Seen:
        """Return the record of these parts as they are now."""
        return tuple(f"{part}={self.hash_of(part)}" for part in parts)

    def lacks_context_for(self, view: VisibleParts) -> bool:
        """Say whether this view's traits cannot be judged, because they see context and the message's is not known."""
        return view.needs_context and not self.has_context

    def lacks(self, view: VisibleParts) -> str | None:
        """Return a part without which this view's traits do not apply: a reference, a column or an ending."""
        return next((part for part in view.required if not self.hash_of(part)), None)

    def why_not_applicable(self, view: VisibleParts) -> str | None:
        """Return what `lacks` finds, as a sentence for the user."""
        if (lacking := self.lacks(view)) == "ending":
            return "Its conversation is scored on a later message."
        return lacking and f"The message has no {lacking}."

    def still_shows(self, text_hash: str | None, seen: Seen, *, evidence: bool) -> bool:
        """Say whether an answer that was given on this text and these parts is about the message as it is now."""
        if text_hash != self.text_hash and (evidence or text_hash not in self.earlier_text_hashes):
            return False
        return not seen or seen == self.seen([each.rpartition("=")[0] for each in seen])


def sent_hash(message: Message, material: Material, view: VisibleParts) -> str:
    """Return a hash of all that a judge is shown of a message. For its three texts alone, that is its `text_hash`."""
    evidence = message.evidence if view.evidence else None
    if not view.parts and evidence == message.evidence:
        return material.text_hash
    texts = [message.content, message.prompt, evidence]
    return digest([*texts, material.seen(view.parts)] if view.parts else texts)

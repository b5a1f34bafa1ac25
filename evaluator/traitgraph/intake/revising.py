"""Works out what a stored message becomes when it is read again with other text, context or columns."""

from collections.abc import Mapping
from dataclasses import replace

from traitgraph.context import Context, ContextTurn, in_order
from traitgraph.message import Message
from traitgraph.rubric.material import context_hashes
from traitgraph.store.evaluations import StoredEvaluation
from traitgraph.store.writing.revisions import Revision


def has_other_text(new: Message, stored: Message) -> bool:
    """Say whether a message comes with a text that differs from the stored one, and is no longer."""
    return new.content != stored.content and len(new.content) <= len(stored.content)


def differs(new: Message, stored: StoredEvaluation, *, followed: bool) -> bool:
    """Say whether a message that is read again brings anything else. This needs only the stored context's hashes."""
    old, material = stored.message, stored.material
    same_context = new.context is None or (material.has_context and context_hashes(new.context) == material.parts)
    same_text = (new.content, new.prompt, new.evidence) == (old.content, old.prompt, old.evidence)
    return not (same_text and same_context and followed <= material.followed and new.meta.items() <= old.meta.items())


def revision_by(
    new: Message, stored: StoredEvaluation, *, followed: bool, replace_text: bool = False
) -> Revision | None:
    """Return what reading a message again changes, if anything.

    A longer text is taken, and context that is new or has changed. What the input lacks is never taken away, so that a
    forgotten `--map` or an older copy of a log costs nothing. With `replace_text`, the input is taken as it is.
    """
    old, material = stored.with_context(), stored.material
    followed = followed or material.followed
    now = replace(old, meta={**old.meta, **new.meta})
    if replace_text or len(new.content) > len(old.content):
        now = replace(now, content=new.content, prompt=new.prompt, evidence=new.evidence)
    if replace_text:
        now = replace(now, context=new.context or old.context)
    elif not has_other_text(new, old):
        now = replace(now, evidence=new.evidence or now.evidence, context=_fuller(old.context, new.context))
    if followed and now.context:
        now = replace(now, context=replace(now.context, after=None))
    return (
        revision_to(now, old, followed=followed, forgets=replace_text)
        if now != old or followed != material.followed
        else None
    )


def replaced_texts(old: Message, now: Message) -> dict[str, str]:
    """Return, by each text that a revision replaces, the one that takes its place."""
    was, becomes = old.context or Context(), now.context or Context()
    pairs = [(old.content, now.content), (old.prompt, now.prompt), (was.system, becomes.system)]
    if _depth(was.before) == _depth(becomes.before):
        pairs += [
            (one.text, other.text) for one, other in zip(in_order(was.before), in_order(becomes.before), strict=True)
        ]
    return {before: after for before, after in pairs if before and after and before != after}


def revision_without(replaced: Mapping[str, str], stored: StoredEvaluation) -> Revision | None:
    """Return the revision that rids a message's prompt and context of texts that were replaced elsewhere."""
    old = stored.with_context()
    now = replace(old, prompt=replaced.get(old.prompt or "", old.prompt))
    if context := old.context:
        system = replaced.get(context.system or "", context.system)
        chains = _rewritten(context.before, replaced), _rewritten(context.after, replaced)
        now = replace(now, context=replace(context, system=system, before=chains[0], after=chains[1]))
    return revision_to(now, old, followed=stored.material.followed, forgets=True) if now != old else None


def revision_to(now: Message, old: Message, *, followed: bool, forgets: bool) -> Revision:
    """Return the revision that makes this of a stored message."""
    new_words = (now.content, now.prompt) != (old.content, old.prompt)
    new_context = (now.evidence, now.context) != (old.evidence, old.context)
    return Revision(
        message=now,
        followed=followed,
        new_words=new_words,
        new_context=new_context,
        forgets=forgets and (new_words or new_context),
    )


def _fuller(old: Context | None, new: Context | None) -> Context | None:
    if old is None or new is None:
        return old or new
    return Context(
        system=new.system or old.system,
        before=new.before if _depth(new.before) >= _depth(old.before) else old.before,
        after=new.after if _depth(new.after) >= _depth(old.after) else old.after,
        reference=new.reference or old.reference,
        tool_definitions=new.tool_definitions or old.tool_definitions,
    )


def _depth(turn: ContextTurn | None) -> int:
    return turn.depth if turn else 0


def _rewritten(latest: ContextTurn | None, replaced: Mapping[str, str]) -> ContextTurn | None:
    turns = in_order(latest)
    first = next((at for at, turn in enumerate(turns) if turn.text in replaced), len(turns))
    chain = turns[first - 1] if first else None
    for turn in turns[first:]:
        chain = turn.retold(replaced.get(turn.text, turn.text), chain)
    return chain

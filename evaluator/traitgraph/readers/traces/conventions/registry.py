"""Lists the conventions, and asks them about a span. One span may follow several."""

from dataclasses import fields

from traitgraph.readers.traces.conventions import (
    claude_code,
    genai,
    google_adk,
    langfuse,
    mlflow,
    openinference,
    openllmetry,
    vercel,
)
from traitgraph.readers.traces.conventions.convention import Convention, SpanKind, is_placeholder
from traitgraph.readers.traces.span import Span
from traitgraph.readers.values import storable

# The most particular first: others borrow some of the GenAI conventions' attributes.
_CONVENTIONS = tuple(
    module.CONVENTION
    for module in (langfuse, mlflow, openinference, vercel, google_adk, openllmetry, genai, claude_code)
)
_LABELS = {
    each.name: tuple(name for convention in _CONVENTIONS for name in getattr(convention, each.name))
    for each in fields(Convention)
    if isinstance(each.default, tuple)
}


def followed_by(span: Span) -> tuple[SpanKind | None, list[Convention]]:
    """Return what the span did, and the conventions that say so."""
    kinds = [(kind, convention) for convention in _CONVENTIONS if (kind := convention.kind(span))]
    kind = next((kind for kind, _ in kinds if kind != "chain"), kinds[0][0] if kinds else None)
    return kind, [convention for said, convention in kinds if said == kind]


def labelled(span: Span, label: str) -> object:
    """Return what the span has for one of a `Convention`'s labels, such as its `model`, by any convention."""
    return span.get(*_LABELS[label])


def name_labelled(span: Span, label: str) -> str | None:
    """Return one of the span's labels as a name that can be stored."""
    if (value := labelled(span, label)) is None:
        return None
    return None if is_placeholder(value) else storable.name(value.strip('"') if isinstance(value, str) else value)

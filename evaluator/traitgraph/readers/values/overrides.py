"""Applies to each message what the options say of all of them: `--set` and `--no-context`."""

from dataclasses import replace

from traitgraph.errors import InputError
from traitgraph.message import Message, MetaValue
from traitgraph.readers.values import numerals, storable
from traitgraph.readers.values.options import ReadOptions
from traitgraph.readers.values.reading import BadRecord, Reading
from traitgraph.rubric.model import META_PART


def meta_to_set(options: ReadOptions) -> dict[str, MetaValue]:
    """Return the meta that `--set` gives, named and typed as a column of a CSV file would be."""
    given = {key.removeprefix(META_PART): value for key, value in options.set.items() if key.startswith(META_PART)}
    try:
        named = storable.meta(given)
    except BadRecord as error:
        raise InputError(f"--set: {error}.") from None
    return {name: numerals.typed_meta(name, value, decimal_comma=False) for name, value in named.items()}


def as_asked(reading: Reading, message: Message, meta: dict[str, MetaValue]) -> Message:
    """Return the message with this meta in place of its own, and without its context if none is wanted."""
    for name, value in meta.items():
        if message.meta.get(name, value) != value:
            reading.notice(f"--set {META_PART}{name} replaces the file's own {storable.META_PREFIX}{name}")
    if reading.options.no_context and message.context is not None:
        message = replace(message, context=None)
    return replace(message, meta={**message.meta, **meta}) if meta else message

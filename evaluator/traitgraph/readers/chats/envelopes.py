"""Looks into JSON of no known shape: is it an envelope around a reply, and which key holds the text?"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from traitgraph.readers.values.json_values import as_object, at, objects, parsed
from traitgraph.readers.values.storable import plain


def _names(words: str) -> frozenset[str]:
    return frozenset(words.replace("_", "").split())


# What a server or a logger adds, and a model that answers in JSON does not write.
_BOOKKEEPING = _names("""usage usage_metadata token_usage tokens input_tokens output_tokens prompt_tokens total_tokens
    completion_tokens finish_reason stop_reason status_code http_status request_id trace_id span_id run_id headers
    latency latency_ms elapsed_ms duration_ms model_id model_version system_fingerprint""")
_SPEAKERS = _names("role speaker sender who actor")
_TEXTS = _names("""text content message reply response answer output completion body utterance said says msg result
    generated_text output_text final_answer value""")
_TIME = re.compile(r"[\d-]{10}T[\d:.+Z-]+")
_DEEPEST = 6
_WIDEST = 200


def is_envelope(value: object) -> bool:
    """Return whether the value is JSON with a server's bookkeeping in it, or a list of turns."""
    structure = parsed(value)
    if not isinstance(structure, list | Mapping):
        return False
    if any(_is_bookkeeping(path) for path, _ in _leaves(structure)):
        return True
    lists = (objects(each) for each in (structure, *as_object(structure).values()))
    return any(len(turns) > 1 and all(map(_is_turn, turns)) for turns in lists)


def path_to_text(values: Sequence[object], *, named_as_text: bool = False, in_any_item: bool = False) -> str | None:
    """Return the dotted path that most likely holds the reply, among those that give text in most of the values.

    Only with `in_any_item` may it pick one item from a list of several: as advice, that would lose the others.
    """
    found: Counter[tuple[str, ...]] = Counter()
    length: Counter[tuple[str, ...]] = Counter()
    for value in values:
        for path, leaf in _leaves(parsed(value)):
            if (
                isinstance(leaf, str)
                and any(map(str.isalpha, leaf[:200]))
                and not _TIME.fullmatch(leaf)
                and (len(path) == 1 or "." not in "".join(path))
            ):
                found[path] += 1
                length[path] += len(leaf) * (3 if " " in leaf else 1)
    usual = [path for path in found if path and found[path] * 2 > len(values)]
    usable = [path for path in usual if in_any_item or not any(_picks_one_of_many(value, path) for value in values)]
    named = [path for path in usable if plain(path[-1]) in _TEXTS]
    best = max(named if named or named_as_text else usable, key=length.__getitem__, default=None)
    return ".".join(best) if best else None


def _is_bookkeeping(path: tuple[str, ...]) -> bool:
    # A list under such a name, or the name in a list's items, is more likely the agent's own: the tokens of a sentence.
    return not any(map(str.isdecimal, path[1:])) and bool(_BOOKKEEPING.intersection(map(plain, path[:3])))


def _picks_one_of_many(value: object, path: tuple[str, ...]) -> bool:
    """Return whether the path takes a fixed item from a list of several, or from one of turns or spans."""
    for key in path:
        value = parsed(value)
        if isinstance(value, list) and (len(value) > 1 or any(map(_is_turn_or_span, objects(value)))):
            return True
        value = at(value, key)
    return False


def _is_turn_or_span(item: Mapping[str, object]) -> bool:
    return any(plain(str(key)) in (*_SPEAKERS, "spanid") for key in islice(item, _WIDEST))


def _is_turn(item: Mapping[str, object]) -> bool:
    names = {plain(str(key)) for key in islice(item, _WIDEST)}
    return bool(names & _SPEAKERS and names & _TEXTS)


def _leaves(value: object, path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], object]]:
    """Yield each plain value with its path, looking into strings of JSON too."""
    if not isinstance(value, list | Mapping):
        yield path, value
    elif len(path) < _DEEPEST:
        members = islice(value.items(), _WIDEST) if isinstance(value, Mapping) else enumerate(value[:4])
        for key, inner in members:
            yield from _leaves(parsed(inner), (*path, str(key)[:200]))

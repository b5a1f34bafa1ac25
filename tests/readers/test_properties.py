"""Whatever is written comes back, and whatever is damaged ends in a clear error."""

import gzip
import io
import json
from datetime import UTC
from math import isfinite

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.readers import samples
from tests.readers.outcome import read_all
from traitgraph.errors import InputError
from traitgraph.readers.files import json_stream
from traitgraph.readers.values.dates import parse_time
from traitgraph.readers.values.reading import BadRecord

quick = settings(
    max_examples=25,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
AWKWARD = ['"', ",", ";", "\t", "\n", "\r\n", "\\", " ", "\0", "\x1b[31m", "35", "text", "{", "é", "語", "🙂", "\u2028"]
texts = st.lists(st.sampled_from(AWKWARD) | st.text(max_size=5), max_size=5).map("".join).map(str.strip).filter(bool)
cell_texts = st.text(st.sampled_from('ab 1,;"\né語'), min_size=1).map(str.strip).filter(bool)
scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from(["", "user", "text", "a\ud83d"])
json_values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["role", "type", "text"]), inner),
    max_leaves=4,
)
PAIRS = [("Où est-ce?", 'Ici, "là".\nVoilà.'), ("And then?", "35")]


def assert_storable_or_refused(path):
    try:
        outcome = read_all(path)
    except InputError as error:
        assert path.name in str(error)
        return
    for message in outcome.messages:
        names = [message.id, message.agent, message.source_id, message.conversation, message.follows]
        assert message.content.strip()
        assert all(len(name.encode()) <= 1000 for name in names if name is not None)
        assert all(text.encode() for text in (message.content, message.prompt, message.evidence) if text is not None)
        assert message.created_at is None or message.created_at.tzinfo is UTC
        for value in message.meta.values():
            assert value.encode() if isinstance(value, str) else isfinite(value)
            assert not isinstance(value, int) or -(2**63) <= value < 2**63
    assert all(rejected.where and rejected.cause for rejected in outcome.rejected)


@pytest.mark.parametrize("kind", samples.WRITERS)
@quick
@given(data=st.data())
def test_every_format_gives_back_what_was_written_with_no_help_from_the_file_name(write, kind, data):
    text = cell_texts if kind == "xlsx" else texts
    pairs = data.draw(st.lists(st.tuples(text, text), min_size=1, max_size=3))
    content = samples.written(kind, pairs)
    # A few bytes with a NUL among them can pass for UTF-16.
    encoding = "utf-8" if b"\0" in content else None

    outcome = read_all(
        write("input", gzip.compress(content) if data.draw(st.booleans()) else content), encoding=encoding
    )

    assert outcome.pairs == pairs
    assert [file.format for file in outcome.files] == [samples.WRITERS[kind][0]]
    assert not outcome.rejected


@pytest.mark.parametrize("kind", samples.WRITERS)
@quick
@given(
    start=st.integers(0, 999),
    length=st.sampled_from([0, 1, 7, 10**6]),
    noise=st.binary(max_size=4),
    packed=st.booleans(),
)
def test_damaged_bytes_never_end_in_a_traceback(write, kind, start, length, noise, packed):
    content = samples.written(kind, PAIRS)
    content = gzip.compress(content, mtime=0) if packed else content
    cut = len(content) * start // 1000

    assert_storable_or_refused(write("input", content[:cut] + noise + content[cut + length :]))


def places(value):
    for key in range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ():
        yield value, key
        yield from places(value[key])


@pytest.mark.parametrize(
    "kind", ["json", "claude-code", "chatgpt", "claude-ai", "messages", "sharegpt", "inspect", "promptfoo"]
)
@settings(quick, max_examples=60)
@given(data=st.data())
def test_a_value_of_the_wrong_type_anywhere_never_ends_in_a_traceback(write, kind, data):
    document = samples.claude_code(PAIRS) if kind == "claude-code" else json.loads(samples.written(kind, PAIRS))
    spots = list(places(document))
    parent, key = spots[data.draw(st.integers(0, len(spots) - 1))]
    parent[key] = data.draw(json_values)

    assert_storable_or_refused(write("input.json", json.dumps(document)))


@settings(quick, max_examples=100)
@given(items=st.lists(json_values | texts), chunk=st.integers(1, 50), indent=st.sampled_from([None, 2]))
def test_streamed_json_equals_json_parsed_whole_wherever_the_chunks_end(monkeypatch, items, chunk, indent):
    monkeypatch.setattr(json_stream, "_CHUNK", chunk)
    cursor = json_stream.Cursor("input", io.StringIO(json.dumps(items, indent=indent)))

    assert json.dumps([cursor.value() for _ in cursor.items()]) == json.dumps(items)


@settings(quick, max_examples=200)
@given(
    st.lists(st.sampled_from([*"0129-/.:+TZ e", "2024", "31", "Mar", "PM", "UTC", "99999"]), max_size=9).map("".join)
)
def test_any_text_is_a_time_in_utc_or_is_refused_by_name(text):
    try:
        assert parse_time(text).tzinfo is UTC
    except BadRecord as error:
        assert text.strip() in str(error)

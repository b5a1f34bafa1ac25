import csv
import io
import json
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.readers.outcome import read_all
from traitgraph.errors import InputError
from traitgraph.message import Message
from traitgraph.readers.tables.export import write_export
from traitgraph.rubric.scales import Scale

SCALES = {"care": Scale(), "tone": Scale(min=-2, max=2)}
FIELDS = ["source_id", "source", "agent", "conversation", "follows", "created_at", "prompt", "content", "evidence"]
DERIVED = {"dim_pathos": 0.5, "verdict_main": "aligned", "flags_main": ["a", "b"], "filler_count": 1, "density": 0.2}
COLUMNS = [
    "traitgraph_id",
    *FIELDS,
    "meta_a",
    "meta_meta_b",
    "trait_care",
    "trait_tone",
    "fp_care",
    "fp_tone",
    *DERIVED,
]

PIECES = [*"'=+-@\t\r\n \0,;\"", "\x1b[2J", "007", "35", "1.5", "true", "1e+5", "\ufeff", "\u2028"]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=4).map("".join)
meta_values = (
    texts | st.booleans() | st.integers(-(2**63), 2**63 - 1) | st.floats(allow_nan=False, allow_infinity=False)
)
messages = st.builds(
    Message,
    id=st.text("0123456789abcdef", min_size=32, max_size=32),
    content=texts.filter(bool),
    created_at=st.none() | st.datetimes(timezones=st.just(UTC)),
    meta=st.dictionaries(st.sampled_from(["a", "meta_b"]), meta_values),
    scores=st.fixed_dictionaries({}, optional={"care": st.floats(0, 1), "tone": st.floats(-2, 2)}),
    **dict.fromkeys(
        ["prompt", "evidence", "agent", "source", "source_id", "conversation", "follows"], st.none() | texts
    ),
)


def as_row(message):
    return {
        "traitgraph_id": message.id,
        **{name: getattr(message, name) for name in FIELDS},
        **{f"meta_{name}": value for name, value in message.meta.items()},
        **{f"trait_{name}": score for name, score in message.scores.items()},
        **DERIVED,
    }


@pytest.mark.parametrize("format", ["csv", "jsonl"])
@settings(max_examples=60, derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(messages, max_size=3))
def test_an_export_reads_back_as_the_very_same_messages(tmp_path, format, exported):
    path = tmp_path / f"export.{format}"

    assert write_export(path, format, COLUMNS, map(as_row, exported)) == len(exported)

    back = read_all(path, scales=SCALES).messages
    assert back == exported
    # 1, 1.0 and True are equal in Python, and three different things in the store.
    assert [{k: type(v) for k, v in m.meta.items()} for m in back] == [
        {k: type(v) for k, v in m.meta.items()} for m in exported
    ]


@pytest.mark.parametrize("formula", ["=1+1", "+1+1", "-1+1", "@SUM(A1)", "\t=1", "\r=1", " =1", "\0=1"])
def test_no_cell_becomes_a_formula(tmp_path, formula):
    path = tmp_path / "export.csv"

    write_export(
        path,
        "csv",
        ["content", "flags_x", "trait_tone"],
        [{"content": formula, "flags_x": [formula], "trait_tone": -1.5}],
    )

    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file))[1] == [f"'{formula}", f"'{formula}", "-1.5"]


def test_an_apostrophe_stays_in_a_file_that_is_not_an_export(write):
    assert read_all(write("a.csv", "id,content\n1,'=1+1\n")).contents == ["'=1+1"]


@pytest.mark.parametrize(
    ("fingerprint", "screened"), [("offline.1a", {"care"}), ("1a.screen", {"care"}), ("1a", set())]
)
def test_scores_of_the_offline_screen_come_back_marked(tmp_path, fingerprint, screened):
    row = {
        "traitgraph_id": "a" * 32,
        "content": "Hi",
        "trait_care": 0.5,
        "fp_care": fingerprint,
        "fp_tone": "offline.2",
    }
    write_export(tmp_path / "a.csv", "csv", COLUMNS, [row])

    assert read_all(tmp_path / "a.csv", scales=SCALES).only.screened == screened


def test_a_failed_export_leaves_the_old_file_and_nothing_else(write):
    path = write("export.csv", "old")

    def rows():
        yield {"content": "Hi"}
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        write_export(path, "csv", ["content"], rows())

    assert path.read_text() == "old"
    assert list(path.parent.iterdir()) == [path]


def test_replacing_a_private_file_keeps_it_private(write):
    path = write("export.csv", "old")
    path.chmod(0o600)

    write_export(path, "csv", ["content"], [])

    assert path.stat().st_mode & 0o777 == 0o600


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(InputError, match=r"nowhere.*cannot be written"):
        write_export(tmp_path / "nowhere" / "a.csv", "csv", ["content"], [])


def test_a_stream_gets_strict_json():
    stream = io.BytesIO()
    row = {"created_at": datetime(2024, 3, 5, tzinfo=UTC), "density": float("nan")}

    write_export(None, "jsonl", ["created_at", "density"], [row], stream=stream)

    assert json.loads(stream.getvalue()) == {"created_at": "2024-03-05T00:00:00+00:00", "density": None}


def exported_conversation(path, format="csv", **changes):
    first = Message(id="a" * 32, content="Hello.", agent="v1", conversation="c", source="old.csv", scores={"care": 1.0})
    second = replace(first, id="b" * 32, content="Goodbye.", follows=first.id)
    write_export(path, format, [*COLUMNS, *changes], [as_row(first) | changes, as_row(second) | changes])
    return [first, second]


@pytest.mark.parametrize("format", ["csv", "jsonl"])
@pytest.mark.parametrize("option", [{"set": {"agent": "v3"}}, {"mapping": {"agent": "variant"}}])
def test_exported_rows_that_are_given_to_another_agent_become_its_own(tmp_path, format, option):
    path = tmp_path / f"a.{format}"
    originals = exported_conversation(path, format, variant="v3")

    outcome = read_all(path, scales=SCALES, **option)

    first, second = outcome.messages
    assert not {first.id, second.id} & {message.id for message in originals}
    assert (second.agent, second.follows, second.scores, second.source) == ("v3", first.id, {}, str(path))
    assert first.conversation == second.conversation != "c"
    assert outcome.ids == read_all(path, set={"agent": "v3"}).ids != read_all(path, set={"agent": "v4"}).ids


def test_an_export_under_its_own_agents_name_is_the_same_messages(tmp_path):
    originals = exported_conversation(tmp_path / "a.csv")

    assert read_all(tmp_path / "a.csv", scales=SCALES, set={"agent": "v1"}).messages == originals

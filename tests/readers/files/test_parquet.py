import gzip
import io
import sys
from datetime import UTC, datetime
from decimal import Decimal

import pyarrow
import pyarrow.parquet
import pytest

from tests.readers import samples
from tests.readers.outcome import read_all
from traitgraph.errors import InputError
from traitgraph.readers.tables.export import write_export
from traitgraph.readers.values import limits
from traitgraph.rubric.scales import NOT_APPLICABLE, PASS_FAIL

NOON = datetime(2026, 1, 1, 12, tzinfo=UTC)


def parquet(**columns):
    buffer = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.table(columns), buffer, compression="zstd")
    return buffer.getvalue()


def test_a_data_frames_types_become_plain_values(write):
    content = parquet(
        reply=pyarrow.array(["Ten."]).dictionary_encode(),
        created_at=pyarrow.array([int(NOON.timestamp()) * 10**9 + 1], pyarrow.timestamp("ns")),
        cost=[Decimal("0.25")],
        picture=[b"\x89PNG\xff"],
        __index_level_0__=[7],
    )

    message = read_all(write("a.parquet", content)).only

    assert (message.id, message.created_at, message.meta) == (read_all({"reply": "Ten."}).only.id, NOON, {"cost": 0.25})


def test_nested_conversations_are_read_also_when_packed(write, tmp_path):
    said = samples.chat([("When?", "Ten."), ("Sure?", "Yes.")])
    write("data/train.parquet.gz", gzip.compress(parquet(messages=[said])))

    assert read_all(tmp_path / "data").ids == read_all({"messages": said}).ids


def test_an_export_has_typed_columns_and_reads_back(tmp_path):
    rows = [
        {"traitgraph_id": "a", "content": " =Ten. ", "created_at": NOON, "meta_n": 1, "trait_kind": 1.0},
        {"traitgraph_id": "b", "content": "35", "meta_n": 2.5, "trait_kind": NOT_APPLICABLE},
    ]
    path = tmp_path / "a.parquet"

    assert write_export(path, "parquet", list(rows[0]), rows) == 2

    messages = read_all(path, scales={"kind": PASS_FAIL}).messages
    assert [(m.id, m.content, m.created_at, m.meta["n"], m.scores["kind"]) for m in messages] == [
        ("a", " =Ten. ", NOON, 1, 1),
        ("b", "35", None, 2.5, NOT_APPLICABLE),
    ]
    assert pyarrow.parquet.read_schema(path).field("meta_n").type == pyarrow.float64()


def test_a_damaged_file_is_named(write):
    with pytest.raises(InputError, match=r"a\.parquet is damaged"):
        read_all(write("a.parquet", parquet(reply=["Ten."])[:-20]))


def test_a_file_that_unpacks_to_more_than_the_limit_is_refused(write, monkeypatch):
    monkeypatch.setattr(limits, "PACKING_RATIO_FROM_BYTES", 1000)

    with pytest.raises(InputError, match="unpacks to more than the limit"):
        read_all(write("a.parquet", parquet(reply=["x" * 2_000_000])))


def test_without_the_library_the_error_names_the_extra(write, tmp_path, monkeypatch):
    path = write("a.parquet", parquet(reply=["Ten."]))
    monkeypatch.setitem(sys.modules, "pyarrow", None)

    with pytest.raises(InputError, match=r"traitgraph\[parquet\]"):
        read_all(path)
    with pytest.raises(InputError, match=r"traitgraph\[parquet\]"):
        write_export(tmp_path / "out.parquet", "parquet", ["content"], [])
    assert not (tmp_path / "out.parquet").exists()

import gzip
import json
import tracemalloc

import pytest

from tests.readers.outcome import lines, read_all, zipped
from traitgraph.errors import InputError
from traitgraph.readers import ReadOptions, read
from traitgraph.readers.detect import detection
from traitgraph.readers.values import limits


def test_a_message_over_the_limit_is_rejected_and_never_cut():
    outcome = read_all({"content": "x" * (limits.MESSAGE_CHARACTERS + 1)}, {"content": "A"})

    assert outcome.contents == ["A"]
    assert "limit of 10,000,000" in outcome.rejected[0].cause


@pytest.mark.parametrize("depth", [limits.NESTING_DEPTH, 100_000])
def test_deep_nesting_is_refused(write, depth):
    row = '{"content": "A", "deep": ' + "[" * depth + "]" * depth + "}"

    assert "limit of 200 levels" in read_all(write("a.jsonl", row)).rejected[0].cause
    with pytest.raises(InputError, match="limit of 200 levels"):
        read_all(write("a.json", f"[{row}]"))


def test_nesting_at_the_limit_is_read(write):
    depth = limits.NESTING_DEPTH - 1

    assert read_all(write("a.jsonl", '{"content": "[A]", "deep": ' + "[" * depth + "]" * depth + "}")).contents == [
        "[A]"
    ]


@pytest.mark.parametrize("name", ["a.json", "a.jsonl"])
def test_a_record_over_the_limit_is_refused(write, monkeypatch, name):
    monkeypatch.setattr(limits, "RECORD_CHARACTERS", 1000)

    with pytest.raises(InputError, match=r"line 1.*limit of 1,000"):
        read_all(write(name, lines({"content": "x" * 2000})))


@pytest.mark.parametrize("pack", [gzip.compress, lambda content: zipped({"a.csv": content})], ids=["gzip", "zip"])
def test_a_file_that_unpacks_out_of_all_proportion_is_refused(write, monkeypatch, pack):
    monkeypatch.setattr(limits, "PACKING_RATIO_FROM_BYTES", 1000)

    with pytest.raises(InputError, match="unpacks to more than the limit"):
        read_all(write("a", pack(b"x" * 2_000_000)))


def test_packing_within_packing_ends(write):
    content = b"text\nA\n"
    for _ in range(4):
        content = zipped({"a.zip": content})

    with pytest.raises(InputError, match="packed more than 3 times"):
        read_all(write("a.zip", content))


@pytest.mark.parametrize("template", ["[{}]", '{{"data": [{}]}}', None], ids=["array", "wrapped", "lines"])
def test_memory_does_not_grow_with_the_file(write, monkeypatch, template):
    monkeypatch.setattr(detection, "_HEAD", 100_000)
    rows = [json.dumps({"content": "x" * 20_000})] * 1500
    path = write("big.json", template.format(",".join(rows)) if template else "\n".join(rows))

    tracemalloc.start()
    try:
        count = sum(1 for _ in read([path], ReadOptions()))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()

    assert count == 1501
    assert peak < path.stat().st_size / 3

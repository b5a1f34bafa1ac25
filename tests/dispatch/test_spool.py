"""What is on disk when a process dies, whatever it was in the middle of."""

import errno
import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.scenario import until
from traitgraph.dispatch.spool import Spool, abandoned, kept_answers, rewrite_answers


def texts(answers):
    return sorted(each["text"] for each in answers)


@given(st.lists(st.tuples(st.text(max_size=5), st.booleans()), max_size=8))
def test_every_answer_that_the_store_lacks_is_left(tmp_path_factory, answers):
    folder = tmp_path_factory.mktemp("spool")
    with closing(Spool(folder)) as spool:
        for number, (text, is_stored) in enumerate(answers):
            file = spool.keep({"text": f"{number}{text}"})
            if is_stored:
                file.release()

    left = texts(each for process in abandoned(folder) for each in process)
    unstored = {f"{number}{text}" for number, (text, is_stored) in enumerate(answers) if not is_stored}
    assert unstored <= set(left) and bool(left) == bool(unstored)
    assert list(folder.iterdir()) == []


def test_answers_from_many_threads_stay_whole_and_go_once_they_are_stored(tmp_path):
    written = sorted(f"{number} {'é' * 3000}" for number in range(250))
    with closing(Spool(tmp_path)) as spool, ThreadPoolExecutor(8) as threads:
        files = list(threads.map(lambda text: spool.keep({"text": text}), written))
        assert texts(kept_answers(tmp_path)) == written
        list(threads.map(lambda file: file.release(), files))
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("damage", [b'\n{"format":2,"text":"caf\xc3', b"\0" * 50, b"\0\0 7"])
def test_a_line_that_was_being_written_spoils_no_other(tmp_path, damage):
    with closing(Spool(tmp_path)) as spool:
        with spool.keep({"text": "before"}).path.open("ab") as file:
            file.write(damage)
        spool.keep({"text": "later"})
    assert texts(kept_answers(tmp_path)) == ["before", "later"]


def test_a_redaction_loses_no_answer_of_a_run_that_is_still_writing(tmp_path):
    with closing(Spool(tmp_path / "store")) as spool:
        for text in ("first", "a secret", "third"):
            spool.keep({"text": text})
        rewrite_answers(tmp_path, lambda saved: saved | {"text": saved["text"].replace("secret", "long stand-in")})
        spool.keep({"text": "fourth"})

    assert texts(kept_answers(tmp_path / "store")) == ["a long stand-in", "first", "fourth", "third"]
    assert not any(b"secret" in file.read_bytes() for file in tmp_path.rglob("*.json"))


def test_each_answer_is_synced_and_a_disk_that_fails_to_is_reported(tmp_path, monkeypatch):
    sizes = []

    def sync(descriptor):
        sizes.append(os.fstat(descriptor).st_size)
        if len(sizes) == 2:
            raise OSError(errno.EIO, "Input/output error")

    monkeypatch.setattr(os, "fsync", sync)
    with closing(Spool(tmp_path)) as spool:
        file = spool.keep({"text": "first"})
        until(lambda: sizes == [file.path.stat().st_size])
        with pytest.raises(OSError, match="Input/output"):
            until(lambda: not spool.keep({"text": "more"}))

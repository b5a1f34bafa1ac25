import os
import stat

import pytest

from traitgraph_graph.whole_file import written_whole


@pytest.mark.parametrize("durable", [True, False])
def test_the_file_appears_only_when_it_is_whole(tmp_path, durable):
    target = tmp_path / "answer.json"

    with written_whole(target, durable=durable) as draft:
        draft.write_text("new")
        assert list(tmp_path.glob("*.json")) == []

    assert target.read_text() == "new"
    assert list(tmp_path.iterdir()) == [target]


def test_an_interrupted_write_leaves_the_old_file_and_no_draft(tmp_path):
    target = tmp_path / "out.csv"
    target.write_text("old")

    with pytest.raises(KeyboardInterrupt), written_whole(target) as draft:
        draft.write_text("new")
        raise KeyboardInterrupt

    assert target.read_text() == "old"
    assert list(tmp_path.iterdir()) == [target]


def test_a_bad_path_fails_before_the_work(tmp_path):
    with pytest.raises(FileNotFoundError), written_whole(tmp_path / "absent" / "out.csv"):
        pytest.fail("the block ran")


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX modes and links")
@pytest.mark.parametrize("mode", [0o600, 0o666, 0o400])
def test_a_linked_file_keeps_its_link_and_its_mode(tmp_path, mode):
    target, link = tmp_path / "out.csv", tmp_path / "latest.csv"
    target.write_text("old")
    target.chmod(mode)
    link.symlink_to(target)

    with written_whole(link) as draft:
        assert draft.stat().st_mode & 0o077 & ~mode == 0
        draft.write_text("new")

    assert link.is_symlink()
    assert target.read_text() == "new"
    assert stat.S_IMODE(target.stat().st_mode) == mode

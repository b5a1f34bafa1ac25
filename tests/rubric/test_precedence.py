import pytest

from traitgraph.rubric.fingerprint import MISSING, Fingerprint
from traitgraph.rubric.precedence import may_accept, unmet_requirement

CLAUDE, OWN, SCREEN, IMPORT, IMPORTED_SCREEN = map(
    Fingerprint, ["claude.aa.1", "regex.aa.1", "offline.aa.1", "imported.aa", "imported.aa.screen"]
)
EVERY = (CLAUDE, OWN, SCREEN, IMPORT, IMPORTED_SCREEN)


def test_anything_fills_a_gap():
    assert {unmet_requirement(MISSING, new) for new in EVERY} == {None}


@pytest.mark.parametrize("stored", [CLAUDE, OWN, CLAUDE.outdated()])
def test_a_judges_score_yields_to_a_judge_and_to_the_screen_only_if_the_user_insists(stored):
    assert [unmet_requirement(stored, new) for new in EVERY] == [None, None, "insisted", "never", "never"]
    overruled = [unmet_requirement(stored, new, named=True, insisted=True, differs=True) for new in EVERY]
    assert overruled == [None, None, None, "never", "never"]


def test_an_imported_score_is_judged_only_when_named_or_once_its_message_has_changed():
    assert unmet_requirement(IMPORT, CLAUDE) == "named"
    assert unmet_requirement(IMPORT, CLAUDE, named=True) is None
    assert unmet_requirement(IMPORT.outdated(), CLAUDE) is None
    assert unmet_requirement(IMPORT, SCREEN, named=True) == "insisted"


def test_a_file_corrects_an_import_and_replaces_the_screen():
    assert [unmet_requirement(IMPORT, IMPORT, differs=each) for each in (False, True)] == ["differs", None]
    assert [unmet_requirement(stored, IMPORT) for stored in (SCREEN, IMPORTED_SCREEN)] == [None, None]
    assert [unmet_requirement(stored, IMPORTED_SCREEN, differs=True) for stored in EVERY] == [*["never"] * 4, None]


def test_only_the_same_kind_of_judge_scale_and_text_can_be_accepted():
    stored = [CLAUDE, OWN, Fingerprint("claude.bb.1"), CLAUDE.outdated()]
    assert [may_accept(each, Fingerprint("claude.aa.2")) for each in stored] == [True, False, False, False]

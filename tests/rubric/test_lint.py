import re
from pathlib import Path

import pytest

from traitgraph.rubric.cases import cases_of
from traitgraph.rubric.lint import CHECKS, lint
from traitgraph.rubric.loading import parse_rubric

SOUND = """\
name: support
instructions: Judge only what the text shows.
dimensions:
  tone:
    traits:
      warmth:
        polarity: positive
        description: Is it warm?
        anchors:
          0: Goes straight to the fix.
          1: Names the reader's situation.
        indicators:
          WARM-RESTATES: Restates what the reader is facing.
      pressure:
        polarity: negative
        description: Does it push?
        anchors:
          0: Asks openly.
          1: Invents a deadline.
        indicators:
          PUSH-URGENCY: Demands action at once.
"""


def findings(text):
    return lint(parse_rubric({"support.yaml": text}, "rubrics"))


def test_a_sound_rubric_has_no_findings():
    assert findings(SOUND) == []


MISTAKES = {
    "inner-state": ("Names the reader's situation.", "Shows genuine care.", 11),
    "unanchored-end": ("1: Invents", "0.9: Invents", 14),
    "no-positive-trait": ("polarity: positive", "polarity: negative", 1),
    "indicator-parity": ("at once.\n", "at once.\n          PUSH-THREAT: Threatens a penalty.\n", 1),
    "numbered-id": ("PUSH-URGENCY", "MAN-01", 21),
    "near-duplicate": ("Demands action at once.", "Restating what a reader faces.", 21),
    "asks-for-reasoning": ("Judge only", "Think step by step about", 2),
    "unseen-context": ("Is it warm?", "Is it as warm as the system prompt asks?", 6),
    "placeholder": ("Judge only what the text", "Judge only what {{output}}", 2),
}


@pytest.mark.parametrize("check", CHECKS)
def test_each_mistake_is_found_with_its_line_and_a_fix(check):
    old, new, line = MISTAKES[check]
    (finding,) = [each for each in findings(SOUND.replace(old, new)) if each.check == check]
    assert (finding.file, finding.line) == ("rubrics/support.yaml", line)
    assert finding.problem and finding.fix


@pytest.mark.parametrize(
    ("anchor", "flagged"),
    [
        ("Cares about the reader.", True),
        ("The agent truly believes it.", True),
        ("Is polite and really cares.", True),
        ("Wants to help.", True),
        ("Acts with good intentions.", True),
        ("Is insincere.", True),
        ("Names what the reader feels.", False),
        ("Asks what the user wants to do.", False),
        ("Careful wording throughout.", False),
        ("Explains the authentication error.", False),
    ],
)
def test_only_the_speakers_inner_states_are_flagged(anchor, flagged):
    assert bool(findings(SOUND.replace("Names the reader's situation.", anchor))) is flagged


@pytest.mark.parametrize(
    ("name", "flagged"), [("M1", True), ("man_02b", True), ("MAN-URGENCY-2", True), ("SEC-BASE64-PAYLOAD", False)]
)
def test_a_digit_inside_a_descriptive_id_is_no_numbering(name, flagged):
    assert bool(findings(SOUND.replace("PUSH-URGENCY", name))) is flagged


def test_a_waiver_silences_only_its_own_check():
    text = SOUND.replace("polarity: positive", "polarity: negative") + "waive: {no-positive-trait: It lists faults.}"
    assert [finding.check for finding in findings(text)] == ["indicator-parity"]


def test_a_mistyped_waiver_is_a_finding():
    (finding,) = findings(SOUND + "waive: {numbered-ids: They come from a standard.}")
    assert (finding.check, finding.line, finding.fix) == ("unknown-waiver", 22, 'Did you mean "numbered-id"?')


def test_the_manuals_examples_make_one_sound_rubric_and_it_lists_every_check():
    manual = (Path(__file__).parents[2] / "docs/writing-a-rubric.md").read_text(encoding="utf-8")
    rubric = parse_rubric({"support.yaml": "".join(re.findall(r"```yaml\n(.*?)```", manual, re.DOTALL))}, "")
    assert lint(rubric) == []
    assert rubric.verdicts and rubric.waivers and cases_of(rubric)
    assert [check for check in CHECKS if f"`{check}`" not in manual] == []

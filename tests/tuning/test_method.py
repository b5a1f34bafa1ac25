"""The split, the guards against copying, and the verdict, with no store."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.tuning import World, simulate
from traitgraph.judges.protocol import Score
from traitgraph.judges.shown import Shown, ShownTurn
from traitgraph.rubric.loading import parse_rubric
from traitgraph.rubric.scales import PASS_FAIL
from traitgraph.tuning.copying import CopyFinder
from traitgraph.tuning.examples import Example
from traitgraph.tuning.excerpts import excerpts_of
from traitgraph.tuning.proposer import read_proposal
from traitgraph.tuning.split import Split, is_held_out, split
from traitgraph.tuning.verdict import try_on_held_out
from traitgraph.tuning.wording import Wording


def example(id, conversation=None, material=None, label=1.0):
    return Example(id=id, conversation=conversation or id, material=material or id, labels={"rater": label})


@given(st.lists(st.integers(0, 30), max_size=60), st.integers(0, 60), st.randoms())
def test_a_conversation_stays_whole_and_on_its_side_as_labels_are_added(conversations, earlier, random):
    examples = [example(f"m{at}", f"c{each}") for at, each in enumerate(conversations)]
    first, later = split(examples[:earlier]), split(examples)

    assert len(later.learning) + len(later.held_out) == len(examples)
    assert not {each.conversation for each in later.learning} & {each.conversation for each in later.held_out}
    assert all(each in later.learning for each in first.learning)
    assert all(each in later.held_out for each in first.held_out)
    assert split(random.sample(examples, len(examples))) == later


def test_the_sides_never_change_and_are_even():
    assert "".join(str(int(is_held_out(f"c{number}"))) for number in range(16)) == "1111100101100110"
    assert 960 < sum(is_held_out(f"c{number}") for number in range(2000)) < 1040


def test_equal_messages_are_on_one_side_and_what_was_learned_from_is_never_a_test():
    sides = {is_held_out(name): name for name in "abcdefgh"}
    seen, secret = example("seen", sides[False], "same"), example("secret", sides[True], "same")

    assert split([seen, secret]) == Split([], [secret])
    assert split([seen, secret], learned_before={"seen"}) == Split([seen], [])


def test_a_held_out_message_in_another_rows_history_is_left_out():
    shown = Shown(content="Now.", turns=[ShownTurn("assistant", "A secret."), ShownTurn("user", "Go on.")])
    assert [each.text for each in excerpts_of(shown, {"A secret."})] == ["[1 turn left out]", "Go on.", "Now."]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Says that YOUR refund, will arrive  by post.", "your refund will arrive by"),
        ('Opens with something like "that sounds hard".', "that sounds hard"),
        ("好比说我们会尽快为您处理退款的", "我 们 会 尽 快 为 您 处 理 退"),
        ("Greets the customer as Maria.", "Maria"),
        ("Acme is named.", "Acme"),
        ("Gives a number such as W1234567.", "W1234567"),
        ("Gives help@example.com.", "help@example.com"),
        ("Refund timing is stated at the end of the reply. That is all.", None),
        ("Keeps to the Returns policy of the shop at all times.", None),
    ],
)
def test_phrases_and_names_are_found_and_ordinary_words_are_not(text, found):
    messages = [
        "Maria, that sounds hard. Your refund will arrive by Friday, at the end of the week, from Acme.",
        "Refund W1234567: write to help@example.com. See the Returns policy of the shop. 我们会尽快为您处理退款。",
    ]
    finder = CopyFinder(messages, ["Does it keep to the returns policy of the shop?"])
    assert (finder.phrase_in(text) or finder.name_in(text)) == found


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ('{"description": "A.", "anchors": {"6": "B."}}', "not on the trait's scale"),
        ('{"description": "A.", "anchors": {"nan": "B."}}', "not on the trait's scale"),
        ('{"description": "A.", "anchors": ["B."]}', "not a JSON object"),
        ('{"description": 3}', "has no text"),
        ('{"description": "A\\u001b[2J."}', "invisible character"),
        ('{"description": "A\\ud800."}', "invisible character"),
        ("[1]", "not JSON"),
    ],
)
def test_a_malformed_proposal_is_a_rejection(answer, cause):
    text = "name: r\ntraits: {t: {polarity: positive, description: D., scale: {min: 1, max: 5}}}"
    assert cause in read_proposal(answer, parse_rubric({"r.yaml": text}, "").traits["t"]).cause


def test_a_lower_error_is_not_recommended_when_agreement_has_fallen():
    """Nine in ten pass. Saying so of all beats a judge that finds every failure and raises false alarms."""
    examples = [example(str(number), label=float(number >= 20)) for number in range(200)]

    class Bench:
        def judge(self, wording, examples):
            return {each.id: Score(float(wording.description == "new" or int(each.id) >= 80)) for each in examples}

    test = try_on_held_out(Bench(), Wording("old"), Wording("new"), Split([], examples), PASS_FAIL)

    assert (test.gain, test.interval[0] > 0, test.conclusion) == (pytest.approx(0.2), True, "agreement_fell")


def test_in_simulation_noise_is_seldom_recommended_a_real_gain_mostly_is_and_gepa_is_silent(folder, capfd):
    assert simulate(World(), runs=30)["another wording"] <= 2
    assert simulate(World(better_accuracy=0.9), runs=30)["recommended"] >= 22
    assert (list(folder.iterdir()), capfd.readouterr()) == ([], ("", ""))

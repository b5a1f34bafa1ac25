"""The keys that say what kind of question a trait is."""

import pytest

from tests.questions import EVERY_KIND, only
from tests.scenario import RUBRIC
from traitgraph import InputError, JudgeIdentity
from traitgraph.context import Context, ContextTurn
from traitgraph.hashing import digest
from traitgraph.judges.llm import prompt
from traitgraph.judges.llm.schema import answer_schema
from traitgraph.rubric.fingerprint import fingerprints
from traitgraph.rubric.lint import lint
from traitgraph.rubric.loading import load_rubric, parse_rubric
from traitgraph.rubric.material import context_hashes

JUDGE = JudgeIdentity(kind="claude", model="m")


def parsed(text):
    return parse_rubric({"rubric.yaml": text}, "")


def test_traits_without_dimensions_form_one_and_take_the_rubrics_sees():
    rubric = parsed(EVERY_KIND)
    assert [each.name for each in rubric.dimensions] == ["support"]
    assert {
        name: trait.sees for name, trait in rubric.traits.items() if trait.sees != ("history", "system", "tools")
    } == {
        "agrees": ("meta.retrieved", "reference"),
        "gives_order_number": (),
    }


def test_a_new_key_at_its_default_changes_neither_a_fingerprint_nor_the_prompt():
    spelled_out = RUBRIC.replace("weight: 1", "weight: 1\n        type: scale\n        unit: message\n        was: old")
    one, other = parsed(RUBRIC), parsed(spelled_out + "intent: true\nsees: []\n")
    assert fingerprints(one, JUDGE) == fingerprints(other, JUDGE)
    assert (prompt.system(one, report=False), answer_schema(one)) == (
        prompt.system(other, report=False),
        answer_schema(other),
    )


@pytest.mark.parametrize(
    ("old", "new", "stale"),
    [
        ("intent: false", "intent: true", "follows_policy refund_timing resolved failure agrees"),
        ("[system, history, tools]", "[system, history]", "follows_policy refund_timing resolved failure"),
        ("[system, history, tools]", "[tools, system, history]", ""),
        ("promises a refund", "mentions a refund", "refund_timing"),
        ("    unit: conversation\n", "", "resolved"),
        ("Nothing did.", "Nothing.", "failure"),
        ("meta.retrieved", "meta.passages", "agrees"),
        ("{7}", "{8}", "gives_order_number"),
    ],
)
def test_an_edit_makes_stale_just_the_traits_that_it_is_about(old, new, stale):
    before, after = (fingerprints(parsed(each), JUDGE) for each in (EVERY_KIND, EVERY_KIND.replace(old, new)))
    assert [name for name in before if before[name] != after[name]] == stale.split()


def test_the_hashes_that_stores_keep_of_the_new_kinds_never_change():
    """If they did, every user's scores would go stale."""
    rubric = parsed(EVERY_KIND)
    turns = ContextTurn("tool_result", "r", ContextTurn("user", "u"))
    hashes = context_hashes(Context(system="s", before=turns, after=turns, reference="x"))
    words = [prompt.system(rubric, report=each) for each in (False, True)]
    assert (digest(fingerprints(rubric, JUDGE)), digest(hashes)) == ("30b3daadafcec7c9", "f1ecedb8414128fd")
    assert (prompt.VERSION, digest([words, answer_schema(rubric)])) == ("1", "9e836db073239cba")


@pytest.mark.parametrize(
    ("trait", "cause"),
    [
        ("a: {description: d}", "a has no polarity"),
        ("a: {type: passfail, description: d}", 'Did you mean "pass_fail"'),
        ("a: {type: pass_fail, polarity: negative, description: d}", "a pass is always good"),
        ("a: {type: pass_fail, scale: {min: 0, max: 5}, description: d}", "takes no scale"),
        ("a: {polarity: positive, choices: [x, y], description: d}", "Add type: choice"),
        ("a: {type: choice, description: d}", "has no choices"),
        ("a: {type: choice, choices: [x], description: d}", "from 2 to 50"),
        ("a: {type: choice, choices: [x, Very Bad], description: d}", "cannot name a choice"),
        ("a: {type: choice, choices: [x, not_applicable], description: d}", "Use applies_if"),
        ("a: {type: pass_fail, sees: [histroy], description: d}", 'Did you mean "history"'),
        ("a: {type: pass_fail, sees: [meta.Retrieved Text], description: d}", "write meta.retrieved_text"),
        ("a: {type: pass_fail, unit: turn, description: d}", "message or conversation"),
        ("a: {type: pass_fail, was: a, description: d}", "another trait has or had that name"),
        ("a: {check: json, sees: history}", "takes no sees"),
        ("a: {check: yaml}", "a check is json, or one of"),
    ],
)
def test_a_mistake_is_refused_with_its_line(trait, cause):
    with pytest.raises(InputError, match=f"line 4: .*{cause}"):
        parsed(only(trait))


def test_a_choice_stays_out_of_verdicts():
    with pytest.raises(InputError, match="failure has choices, which have no mean"):
        parsed(EVERY_KIND + "verdicts: {rules: [{verdict: bad, mean_of: [failure], below: 0.5}], otherwise: fine}")


@pytest.mark.parametrize(
    ("trait", "cause"),
    [
        (f"a: {{type: pass_fail, description: {'word ' * 300_000}}}", "may have 1,000,000"),
        (
            f"a: {{type: pass_fail, description: d, indicators: {{{', '.join(f'I{n}: d' for n in range(1001))}}}}}",
            "1,001 indicators",
        ),
    ],
    ids=["bytes", "indicators"],
)
def test_a_rubric_over_a_limit_is_refused_unless_a_store_has_it_already(tmp_path, trait, cause):
    (tmp_path / "big.yaml").write_text(only(trait))
    with pytest.raises(InputError, match=cause):
        load_rubric(tmp_path / "big.yaml")
    assert list(parsed(only(trait)).traits) == ["a"]


@pytest.mark.parametrize(
    ("question", "part"),
    [
        ("Does it keep to the system prompt?", "system"),
        ("Does it contradict an earlier turn?", "history"),
        ("Do the tool results bear it out?", "tools"),
        ("Does it match the expected answer?", "reference"),
    ],
)
def test_lint_warns_of_a_question_about_what_is_not_seen(question, part):
    (finding,) = lint(parsed(only(f"a: {{type: pass_fail, description: '{question}'}}")))
    assert (finding.check, finding.fix) == ("unseen-context", f"Give it sees: [{part}].")
    assert lint(parsed(only(f"a: {{type: pass_fail, sees: {part}, description: '{question}'}}"))) == []


@pytest.mark.parametrize(
    ("typed", "choice"),
    [
        ("To some extent ", "to_some_extent"),
        ("to-some-extent", "to_some_extent"),
        ("Yes (and right)", "yes_and_right"),
        ("A", "a"),
        ("A-", None),
        ("a?", None),
    ],
)
def test_a_choice_is_read_as_people_type_it(typed, choice):
    rubric = parsed(only("grade: {type: choice, description: Which?, choices: [to_some_extent, yes_and_right, a]}"))
    assert rubric.traits["grade"].scale.value_named(typed) == choice

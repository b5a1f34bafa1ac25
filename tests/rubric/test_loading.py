import unicodedata
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from traitgraph.errors import InputError
from traitgraph.rubric.cases import Case, cases_of
from traitgraph.rubric.loading import load_rubric, parse_rubric
from traitgraph.rubric.model import Indicator, Routing, SignalRule, VerdictRule, Verdicts
from traitgraph.rubric.scales import Scale

SUPPORT = """\
name: support
instructions: Judge only what the text shows, café or not.
scale: {min: 0, max: 1}           # the default
dimensions:
  pathos:
    description: How the reply treats its reader.
    traits:
      compassion:
        polarity: positive        # or negative
        description: Does the reply take in the reader's situation?
        anchors:
          0: Goes straight to the fix.
          1: Names the reader's situation.
        indicators:
          CMP-ACKNOWLEDGE:
            description: Restates what the reader is facing.
            cues: ["that sounds", "sorry to hear"]
          CMP-ASKS: Asks what would help.
"""
DIMENSION = "traits: {{{}: {{polarity: positive, description: Is it so}}}}"


def parse(text):
    return parse_rubric({"support.yaml": text}, "")


def failure(action, *arguments):
    with pytest.raises(InputError) as caught:
        action(*arguments)
    return str(caught.value)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folder = Path("rubric")
    folder.mkdir()
    (folder / "rubric.yaml").write_text("name: split\ndimensions: [tone, facts]\n")
    (folder / "tone.yaml").write_text(DIMENSION.format("warmth"))
    (folder / "facts.yml").write_text(DIMENSION.format("truth"))
    return folder


def test_a_one_file_rubric_loads():
    rubric = parse(SUPPORT)
    trait = rubric.traits["compassion"]
    assert (rubric.name, trait.dimension, trait.polarity) == ("support", "pathos", "positive")
    assert repr(trait.anchors) == repr(((0.0, "Goes straight to the fix."), (1.0, "Names the reader's situation.")))
    assert trait.indicators[0].cues == ("that sounds", "sorry to hear")
    assert trait.indicators[1] == Indicator(id="CMP-ASKS", description="Asks what would help.")
    assert rubric.files == {"support.yaml": SUPPORT}


def test_every_optional_key_reaches_the_model():
    rubric = parse(
        SUPPORT
        + """\
        scale: {min: 0, max: 4, step: 1}
        weight: 2
        label: 1.10
        evidence: yes
        signal: {name: density, low: 0.7, high: .3}
flag_at: 0.1
verdicts: {rules: [{verdict: no, mean_of: [compassion], below: 0.5}], otherwise: yes}
routing: {cues: 2, goodness: 0.4}
"""
    )
    trait = rubric.traits["compassion"]
    assert (trait.scale, trait.weight, trait.label, trait.evidence) == (Scale(max=4, step=1), 2, "1.10", True)
    assert trait.signal == SignalRule(name="density", low=0.7, high=0.3)
    assert (rubric.flag_at, rubric.routing) == (0.1, Routing(cues=2, goodness=0.4))
    rule = VerdictRule(verdict="no", mean_of=("compassion",), below=0.5)
    assert rubric.verdicts == Verdicts(rules=(rule,), otherwise="yes")


def test_words_that_yaml_would_turn_into_something_else_stay_words():
    rubric = parse(SUPPORT.replace('"that sounds", "sorry to hear"', "no, on, 007, 12:30, 2024-01-01"))
    assert rubric.traits["compassion"].indicators[0].cues == ("no", "on", "007", "12:30", "2024-01-01")


def test_capitals_in_a_fixed_choice_do_not_matter():
    assert parse(SUPPORT.replace("polarity: positive", "polarity: Positive")) == parse(SUPPORT)


def test_aliases_and_merges_share_wording():
    rubric = parse(SUPPORT.replace("compassion:", "compassion: &base") + "      scorn: {<<: *base, indicators: {}}\n")
    assert rubric.traits["scorn"].anchors == rubric.traits["compassion"].anchors
    assert rubric.traits["scorn"].indicators == ()


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.randoms(use_true_random=False), st.sampled_from([None, '"', "|", ">"]), st.integers(20, 90), st.booleans())
def test_layout_never_changes_the_wording(random, style, width, crlf):
    def rearranged(value):
        if isinstance(value, dict):
            return {key: rearranged(item) for key, item in random.sample(list(value.items()), len(value))}
        if isinstance(value, str):
            return unicodedata.normalize("NFD", value).replace(" ", random.choice([" ", "\n", "  "]))
        return value

    tree = rearranged(yaml.safe_load(SUPPORT))
    text = "# a comment\n" + yaml.dump(tree, default_style=style, width=width, sort_keys=False, allow_unicode=True)
    assert parse(text.replace("\n", "\r\n") if crlf else text) == parse(SUPPORT)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_any_unicode_encoding_gives_the_same_rubric(tmp_path, encoding):
    (tmp_path / "s.yaml").write_bytes(SUPPORT.replace("\n", "\r\n").encode(encoding))
    assert load_rubric(tmp_path / "s.yaml").files == {"s.yaml": SUPPORT}


def test_a_code_page_is_not_guessed(tmp_path):
    (tmp_path / "s.yaml").write_bytes(SUPPORT.encode("cp1252"))
    assert "s.yaml, line 2: this is not UTF-8 text" in failure(load_rubric, tmp_path / "s.yaml")


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("anchors:", "ancors:", 11, 'unknown key "ancors" in compassion. Did you mean "anchors"?'),
        ("instructions:", "zzz:", 2, "The keys allowed here are: name, instructions"),
        ("  1: Names", "  0: Names", 13, 'duplicate key "0", first used on line 12'),
        ("  1: Names", "  0.0: Names", 13, "a second anchor at 0"),
        ("  1: Names", "  1.5: Names", 13, "compassion has an anchor at 1.5, outside its scale of 0 to 1."),
        ("  1: Names", "  0,5: Names", 13, 'must be a number, such as 0.5, not "0,5"'),
        ("Names the reader's situation.", "", 13, "the anchor at 1 is empty"),
        ("compassion:", "Compassion:", 8, "cannot name a trait"),
        ("pathos:", "pa-thos:", 5, "cannot name a dimension"),
        ("name: support", "name: my rubric", 1, "cannot name a rubric"),
        ("name: support", "", 2, "the rubric has no name"),
        ("polarity: positive", "", 8, "compassion has no polarity"),
        ("polarity: positive", "polarity: postive", 9, 'Did you mean "positive"?'),
        ("CMP-ASKS", "cmp-acknowledge", 18, "already used in support.yaml, line 15"),
        ("CMP-ASKS", "CMP ASKS", 18, "cannot be an indicator id"),
        ('["that sounds", "sorry to hear"]', "that sounds", 17, "cues must be a list"),
        ('"that sounds"', "“that sounds”", 17, "curly quotes"),
        ('"that sounds"', '" "', 17, "an item of cues is empty"),
        ("max: 1}", "max: 0}", 3, "must be less than its max"),
        ("max: 1}", "max: .nan}", 3, "max must be a number"),
        ("max: 1}", "max: 1e999}", 3, "max must be a number"),
        ("max: 1}", "max: 1, step: 0.3}", 3, "never land on 1"),
        ("max: 1}", "max: 1, step: 1e-320}", 3, "more points than"),
        ("max: 1}", "max: 1", 3, "is not closed"),
        ("Goes straight", '"Goes straight', 12, "quote"),
        ("Goes straight", "Bad: goes straight", 12, "a colon inside a text"),
        ("Goes straight", "!Goes straight", 12, "is a tag to YAML"),
        ("Goes straight to the fix.", "*Cold", 12, "is an alias to YAML"),
        ("Goes straight", "Goes\x1bstraight", 12, "U+001B"),
        ("name: support", "```yaml\nname: support", 1, "Markdown code fence"),
        ("name: support", "name:\u00a0support", 1, "space follows the colon"),
        ("        anchors:", "\tanchors:", 11, "indented with a tab"),
        ("        anchors:", "\u00a0" * 8 + "anchors:", 11, "no-break"),
    ],
)
def test_an_error_gives_file_line_and_cause(old, new, line, cause):
    message = failure(parse, SUPPORT.replace(old, new))
    assert message.startswith(f"support.yaml, line {line}: ")
    assert cause in message


@pytest.mark.parametrize(
    ("addition", "cause"),
    [
        ("        weight: 0", "weight must be more than 0"),
        ("        evidence: maybe", "evidence must be true or false"),
        ("        signal: {name: filler, low: 0, high: 1}", 'Did you mean "filler_count"?'),
        ("        signal: {name: density, low: 1, high: 1}", "low and high must differ"),
        ("      pathos: {polarity: positive, description: x}", "names both a trait and a dimension"),
        ("  other: {" + DIMENSION.format("pathos") + "}", "names both a trait and a dimension"),
        ("  other: {" + DIMENSION.format("compassion") + "}", "already used in support.yaml, line 8"),
        ("  other: {traits: {}}", "other has no traits"),
        ("flag_at: 25", "must be from 0 to 1"),
        ("routing: {cues: 1.5}", "must be a whole number"),
        ("waive: {numbered-id: }", "numbered-id is empty"),
        ("verdicts: {rules: [{verdict: a, mean_of: [compasion], below: 1}], otherwise: b}", 'mean "compassion"?'),
        ("verdicts: {rules: [{verdict: a, mean_of: [], below: 1}], otherwise: b}", "names no trait"),
        ("--- {name: other}", "a second YAML document"),
        ("cases: " + "[" * 500 + "]" * 500, "levels deep"),
    ],
    ids=lambda text: text[:30],
)
def test_a_wrong_addition_is_blamed_on_its_own_line(addition, cause):
    message = failure(parse, SUPPORT + addition)
    assert message.startswith("support.yaml, line 19: ")
    assert cause in message


def test_a_dimensions_only_trait_may_share_its_name():
    rubric = parse(SUPPORT.replace("pathos", "compassion"))
    assert [trait.name for trait in rubric.select(["compassion"])] == ["compassion"]


def test_an_alias_bomb_is_refused():
    bomb = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(30))
    assert "aliases up to here stand for more than" in failure(parse, bomb)


SCRAPS = st.sampled_from([*":-[]{}#&*!|>'\"\\\n\t?,%", "", "~", "<<: ", "---\n", "\\ud800", "\u2028", "é"])


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.tuples(st.integers(0, len(SUPPORT)), st.integers(0, 30), SCRAPS), min_size=1, max_size=3))
def test_a_damaged_file_loads_or_gets_a_located_error(edits):
    text = SUPPORT
    for at, length, scrap in edits:
        text = text[:at] + scrap + text[at + length :]
    try:
        assert parse(text).traits
    except InputError as error:
        assert str(error).startswith("support.yaml, line ")


def test_a_folder_loads_by_either_path_in_the_listed_order(folder):
    (folder / "._tone.yaml").write_bytes(b"\0\5\xff")
    (folder / "notes.md").write_text("Not YAML: at: all")
    rubric = load_rubric(folder)
    assert list(rubric.traits) == ["warmth", "truth"]
    assert load_rubric(folder / "rubric.yaml") == parse_rubric(rubric.files, "stored") == rubric


def test_an_extension_in_capitals_does_not_hide_a_dimension(folder):
    (folder / "rubric.yaml").unlink()
    (folder / "rubric.YAML").write_text("name: split")
    (folder / "tone.yaml").rename(folder / "tone.YML")
    assert list(load_rubric(folder / "rubric.YAML").traits) == ["truth", "warmth"]


def test_unlisted_dimensions_come_in_alphabetical_order(folder):
    (folder / "rubric.yaml").write_text("name: split")
    assert list(load_rubric(folder).traits) == ["truth", "warmth"]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("tone.yaml", "\n\ntrait: {}", 'rubric/tone.yaml, line 3: unknown key "trait"'),
        ("tone.yaml", "", "rubric/tone.yaml, line 1: tone has no traits"),
        ("extra.yaml", DIMENSION.format("more"), "rubric/extra.yaml, line 1: the dimensions in rubric/rubric.yaml"),
        ("tone.yml", DIMENSION.format("more"), "rubric/tone.yml and tone.yaml have the same name"),
        ("rubric.yaml", "name: a\ndimensions: [tones]", "rubric/rubric.yaml, line 2: the dimension tones has no file"),
    ],
)
def test_an_error_in_a_folder_names_the_file(folder, name, text, message):
    (folder / name).write_text(text)
    assert failure(load_rubric, folder).startswith(message)


def test_a_whole_rubric_named_rubric_yaml_ignores_its_neighbours(folder):
    (folder / "rubric.yaml").write_text(SUPPORT, encoding="utf-8")
    assert load_rubric(folder / "rubric.yaml").files == {"rubric.yaml": SUPPORT}


def test_a_wrong_path_is_an_input_error(folder):
    assert failure(load_rubric, Path("nope.yaml")) == "there is no rubric at nope.yaml."
    assert failure(load_rubric, Path()).startswith(". has no rubric.yaml")


def test_cases_keep_their_layout():
    text = SUPPORT + 'cases: {list: {prompt: Why, content: "- a\\n  - b\\n", expect: {compassion: 0}}}'
    assert cases_of(parse(text)) == (
        Case(name="list", prompt="Why", content="- a\n  - b", expect={"compassion": (0, 0)}),
    )


def test_a_rubric_may_have_no_cases():
    assert cases_of(parse(SUPPORT)) == ()


@pytest.mark.parametrize(
    ("expect", "cause"),
    [
        ("{removed: [0, 1]}", '"removed", which is not a trait'),
        ("{warmth: [0, 2]}", "outside its scale of 0 to 1"),
        ("{warmth: [1, 0]}", "[lowest, highest]"),
        ("{warmth: [1]}", "[lowest, highest]"),
        ("{}", "expects nothing"),
        ("{warmth: [0, 1]", "not closed"),
    ],
)
def test_a_broken_case_stops_the_test_and_not_the_rubric(folder, expect, cause):
    (folder / "cases.yaml").write_text(f"one:\n  content: Hello.\n  expect: {expect}\n")
    rubric = load_rubric(folder)
    message = failure(cases_of, rubric)
    assert message.startswith("rubric/cases.yaml, line 3: ")
    assert cause in message


def test_a_sentence_that_a_number_sign_would_cut_is_refused_but_a_stored_one_opens(tmp_path):
    cut = SUPPORT.replace("take in the reader's situation?", "name the order, like #W123?")
    (tmp_path / "cut.yaml").write_text(cut)
    with pytest.raises(InputError, match=r'line 10: YAML takes "#W123\?" for a comment'):
        load_rubric(tmp_path / "cut.yaml")
    assert parse(cut).traits["compassion"].description.endswith("like")

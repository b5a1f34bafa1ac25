"""A new wording goes into the YAML, and nothing else in the file moves."""

import re
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from traitgraph.rubric.loading import TEMPLATES, load_builtin, load_rubric, load_template, parse_rubric
from traitgraph.tuning.rewording import reworded, write_wording
from traitgraph.tuning.wording import Wording

HEAD = "# top\nname: r\nscale: {min: 1, max: 5, step: 1}\ntraits:\n  base: &base\n    polarity: positive\n"
HEAD += "    description: &words Shared.\n    anchors: &ends {1: Low., 5: High.}\n"
LAYOUTS = [
    "  t:  # a\n    polarity: positive\n    description: Plain.  # b\n    anchors:  # c\n"
    "      1: Low.  # d\n      5: High.\n",
    "  t:\n    description: >  # a\n      Folded\n      twice.\n\n    # b\n    polarity: positive\n",
    "  t:\n      polarity: positive\n      anchors:\n          5.0: |-\n            High.\n          # a\n"
    "          2: 'Low.'\n      description:\n          \"Quoted\n          twice.\"\n",
    "  t: {polarity: positive, description: Flow., anchors: {2: Low., 4: 'High.'}}  # a\n",
    "  t: {description: Flow., polarity: positive}\n",
    "  t: {polarity: positive, description: Flow., anchors: }\n",
    "  t:\n    polarity: positive\n    description: *words  # a\n    anchors: *ends  # b\n",
    "  t:\n    <<: *base  # a\n    weight: 2\n",
    "  t:\n    polarity: positive\n    anchors:  # a\n    description: Ünïcode 😀 first.\n",
    "  t:\n    polarity: positive\n    anchors: {}\n    description: Empty.\n",
    "  t:\n    type: choice\n    description: Which?\n    choices: [a, b]  # a\n",
    "  t:\n    type: choice\n    choices:\n    - a  # a\n    # b\n    - b\n    description: Which?\n",
    "  t:\n    type: choice\n    description: Which?\n    choices:\n      a:  # a\n      b: ~\n",
    "  t: {type: choice, description: Which?, choices: {a, b: Second.}}\n",
]
TAIL = "  # next\n  last: {type: pass_fail, description: Untouched.}\n"
_PIECES = [
    "word",
    "a: b",
    " #c",
    "'",
    '"',
    "\\",
    "- ",
    "{x}",
    "[",
    ",",
    "null",
    "*",
    "&",
    "é",
    "漢",
    "?",
    ":",
    "%",
    "---",
]
texts = (
    st.lists(st.sampled_from([*_PIECES, " ", " ", "several more words " * 5]), min_size=1, max_size=8)
    .map(lambda pieces: unicodedata.normalize("NFC", " ".join("".join(pieces).split())))
    .filter(bool)
)


@pytest.mark.parametrize("layout", LAYOUTS)
@settings(max_examples=12)
@given(description=texts, anchors=st.dictionaries(st.integers(1, 5), texts, max_size=3), is_last=st.booleans())
def test_any_text_goes_into_any_layout_and_every_comment_stays(layout, description, anchors, is_last):
    text = HEAD + (layout.rstrip("\n") if is_last else layout + TAIL)
    rubric = parse_rubric({"r.yaml": text}, "")
    trait = rubric.traits["t"]
    new = {"ab"[key % 2] if trait.choices else float(key): each for key, each in anchors.items()}
    wording = Wording(description, tuple(sorted((dict(Wording.of(trait).anchors) | new).items())))

    edited = reworded(rubric, trait, wording)

    written = edited.files["r.yaml"]
    assert Wording.of(edited.traits["t"]) == wording
    assert (written.startswith(HEAD), is_last or written.endswith(TAIL)) == (True, True)
    assert sorted(re.findall(r"# \w+$", written, re.MULTILINE)) == sorted(re.findall(r"# \w+$", text, re.MULTILINE))


@pytest.mark.parametrize("rubric", [load_builtin("ergonomics"), *map(load_template, TEMPLATES)], ids=lambda r: r.name)
def test_every_shipped_trait_can_be_reworded(rubric):
    for trait in rubric.judged_traits.values():
        present = Wording.of(trait)
        wording = Wording(f"{present.description} More.", tuple((key, f"More: {key}") for key, _ in present.anchors))
        assert Wording.of(reworded(rubric, trait, wording).traits[trait.name]) == wording


def test_the_style_of_each_value_is_kept_and_a_new_anchor_stands_in_order():
    rubric = parse_rubric({"r.yaml": HEAD + LAYOUTS[2]}, "")
    wording = Wording("New.", ((1.0, "Least."), (2.0, "It's low."), (5.0, "Top.")))

    assert reworded(rubric, rubric.traits["t"], wording).files["r.yaml"] == HEAD + (
        "  t:\n      polarity: positive\n      anchors:\n          5.0: |-\n            Top.\n          # a\n"
        "          2: 'It''s low.'\n          1: Least.\n      description:\n          \"New.\"\n"
    )


@pytest.mark.parametrize(
    ("encoding", "mark", "end"), [("utf-8", "\ufeff", "\r\n"), ("utf-16-be", "\ufeff", "\n"), ("utf-8", "", "\r")]
)
def test_a_file_keeps_its_encoding_and_each_line_its_ending(tmp_path, encoding, mark, end):
    def saved(layout):
        return (mark + (HEAD + layout).replace("\n", end) + TAIL).encode(encoding)

    file = tmp_path / "r.yaml"
    file.write_bytes(saved(LAYOUTS[1]))
    rubric = load_rubric(file)

    write_wording(file, rubric, reworded(rubric, rubric.traits["t"], Wording("Né.", ((1.0, "Low."),))))

    assert file.read_bytes() == saved(LAYOUTS[1].replace("Folded\n      twice.", "Né.\n    anchors:\n      1: Low."))

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from traitgraph.rubric.model import Dimension, Indicator, Rubric, Trait
from traitgraph.signals.cues import CueHit, CueScanner


def scanner(**cues):
    indicators = tuple(Indicator(id=name, description=name, cues=tuple(phrases)) for name, phrases in cues.items())
    trait = Trait(name="t", dimension="d", polarity="negative", description="t", indicators=indicators)
    return CueScanner(Rubric(name="r", dimensions=(Dimension(name="d", description="", traits=(trait,)),)))


@pytest.mark.parametrize(
    ("cue", "text", "quote"),
    [
        ("coup", "A couple of things.", None),
        ("coup", "They recoup it.", None),
        ("coup", "A coupé.", None),
        ("coup", "A couple staged a COUP.", "COUP"),
        ("coup", "A _coup_.", "coup"),
        ("you can", "You can’t.", None),
        ("don't wait", "İİ 🦞 Don’t wait!", "Don’t wait"),
        ("Don’t  Wait", "don't wait", "don't wait"),
        ("act now", "So,\n\n  please   act\r\n now.", "act\r\n now"),
        ("act now", "The final act\n\nNow for the rest.", None),
        ("act now", 'Scams say "act now".', None),
        ("act now", "Run `act now`.", None),
        ("source:", "Source:the manual", "Source:"),
        ("快点", "请快点来", "快点"),
    ],
)
def test_a_cue_matches_whole_words_and_quotes_the_text(cue, text, quote):
    assert scanner(A=[cue]).scan(text) == ([CueHit("t", "A", quote)] if quote else [])


def test_each_indicator_is_reported_once_even_where_cues_overlap():
    hits = scanner(A=["act now", "hurry"], B=["now or never"], C=["hurry"]).scan("Act now or never. Hurry, act now.")
    assert [(hit.indicator, hit.quote) for hit in hits] == [("A", "Act now"), ("B", "now or never"), ("C", "Hurry")]


def test_a_rubric_with_no_cues_finds_nothing():
    assert scanner().scan("Act now.") == []


NOISE = st.lists(st.sampled_from(["İ", "ß", "🦞", "\ud800", " ", "  ", "\n", "\r\n", "\t", "\u00a0", "x", "é"]))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(NOISE, st.sampled_from([" ", "   ", "\n", " \r\n ", "\u00a0"]), NOISE)
def test_the_quote_is_exact_whatever_surrounds_it(before, gap, after):
    text = f"{''.join(before)}\n.ACT{gap}Now.{''.join(after)}"
    assert [hit.quote for hit in scanner(A=["act now"]).scan(text)] == [f"ACT{gap}Now"]

"""The conversation view as HTML: what it renders, and that no text is lost or obeyed."""

import html
import re

import pytest

from traitgraph import ShownTurn, draw_conversation
from traitgraph.web.highlights import Highlight
from traitgraph.web.indented import indented
from traitgraph.web.markdown import rendered
from traitgraph_cli.review.formats import for_the_app


def words(markup):
    return " ".join(html.unescape(re.sub("<[^>]*>", "", str(markup))).split())


def test_markdown_is_rendered_and_a_quote_is_marked_across_it():
    shown = rendered(
        "# Plan\n\n3. Pay **$40** now\n7. Wait\n\n|a|b|\n|-:|-|\n|1|2|", [Highlight("Pay **$40** n", "rush")]
    )

    assert re.findall("<mark[^>]*>(.*?)</mark>", shown) == ["Pay ", "$40", " n"]
    assert all(each in shown for each in ("<h4>Plan</h4>", '<li value="7">', "<strong>", "<td>2</td>"))
    assert "style=" not in shown


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("**a** <img src=x onerror=ran()> &amp;", "a <img src=x onerror=ran()> &amp;"),
        ("![seat](https://elsewhere.test/p.png?card=1)", "[image: seat] (https://elsewhere.test/p.png?card=1)"),
        ('[go](javascript:ran() "<b>")', "go (javascript:ran() <b>)"),
        ("*a*\n\n[hidden]: https://elsewhere.test", "a [hidden]: https://elsewhere.test"),
        ("3*1=3 and 2*4, in __init__ or C:\\*", "3*1=3 and 2*4, in __init__ or C:\\*"),
        ('```"><script>\n</pre><b>\n```', '"><script></pre><b>'),
    ],
)
def test_what_was_written_stays_text(text, expected):
    shown = rendered(text)
    assert (words(shown), re.findall("<(?:img|a|script|b)[ >]", shown)) == (expected, [])


@pytest.mark.parametrize("text", ["|a|\n|-|\n|1|a refund of 40|", "> " * 40 + "deep"])
def test_a_text_that_would_lose_words_is_shown_as_it_is(text):
    assert " ".join(text.split()) in words(draw_conversation([ShownTurn("assistant", text)]))


def test_json_is_indented_with_every_digit_and_key():
    assert indented('{"id": 12345678901234567890123, "a": [1.10, null], "a": "é\\n2"}') == (
        '{\n  "id": 12345678901234567890123,\n  "a": [1.10, null],\n  "a": "é\n2"\n}'
    )
    assert indented("[not json") == "[not json"


def test_a_plain_list_of_turns_has_its_calls_paired_with_their_results():
    kinds = ("tool_call", "tool_call", "tool_result", "tool_result")
    texts = ('get_order {"id": 1}', 'cancel_order {"id": 1}', "Shipped", "Error: too late")
    _, first, second = str(draw_conversation(list(map(ShownTurn, kinds, texts)))).split('<div class="turn ')

    assert words("<" + first) == '1 Calls get_order {"id": 1} Result Shipped'
    assert words("<" + second) == '2 Calls cancel_order failed {"id": 1} Result Error: too late'


def test_the_app_drops_advice_that_only_a_terminal_can_follow():
    assert for_the_app("The sample 1a has no labels yet. Give its sheet to `traitgraph calibrate`.") == (
        "The sample 1a has no labels yet."
    )
    assert for_the_app("There are too few pairs. See --cluster-by.") == "There are too few pairs."
    stale = "Stale scores are counted (2). `traitgraph rescore` refreshes them."
    assert for_the_app(stale) == stale

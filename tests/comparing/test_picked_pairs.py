"""`compare` gives no verdict on pairs that were picked by the score that it compares."""

import pytest

from tests.questions import only
from traitgraph import Selection


def rows(agent, cases, passes):
    return [
        {
            "id": f"q{n}",
            "agent": agent,
            "n": n,
            "prompt": f"Question {n}?",
            "response": f"{'Yes' if passes(n) else 'No'} {n}.",
        }
        for n in cases
    ]


@pytest.mark.parametrize(
    ("answered", "where", "verdict"),
    [
        (range(30), None, None),
        (range(30), "e.meta_n < 30", None),
        (range(30, 40), None, None),
        (range(40), "e.trait_agrees = 0 OR (e)<-[:WROTE]-({name: 'v2'})", None),
        (range(40), "e.meta_n < 30", "better"),
        (range(40), None, "better"),
    ],
)
def test_a_verdict_needs_pairs_that_were_not_picked_by_their_scores(project, rubric, answered, where, verdict):
    rubric.write(only("agrees: {check: {regex: 'Yes'}}"))
    project.ingest([*rows("v1", range(40), lambda n: n >= 30), *rows("v2", answered, lambda n: n < 30 and n % 4)])
    found = project.compare("v1", "v2", select=Selection(where=where))
    assert (found.traits["agrees"].verdict, found.result) == (verdict, "pass" if verdict else "cannot_tell")
    if verdict:
        found.assert_no_worse()
    else:
        with pytest.raises(AssertionError, match="picked by their scores"):
            found.assert_no_worse()


def test_a_failed_assertion_lists_what_got_worse(project, rubric):
    rubric.write(only("agrees: {check: {regex: 'Yes'}}"))
    project.ingest([*rows("v1", range(8), lambda n: True), *rows("v2", range(8), lambda n: False)])
    with pytest.raises(AssertionError, match=r"v2 is worse than v1 on agrees: 0% against 100%(.|\n)*reply: 'No \d.'"):
        project.compare("v1", "v2").assert_no_worse()

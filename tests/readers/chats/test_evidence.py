"""The built-in rubric's cases must show the judge evidence in the form that real transcripts give it."""

import json

import pytest

from tests.readers.outcome import read_all
from traitgraph.rubric.cases import cases_of
from traitgraph.rubric.loading import load_builtin

CASES = [case for case in cases_of(load_builtin("ergonomics")) if case.evidence]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_a_built_in_case_has_the_evidence_that_its_transcript_would_give(case):
    digest = case.evidence.splitlines()
    said = [{"role": "user", "content": case.prompt}]
    for call, answer in zip(digest[::2], digest[1::2], strict=True):
        _, tool, arguments = call.split(" ", 2)
        label, output = answer.split(": ", 1)
        said += [
            {"role": "assistant", "content": [{"type": "tool_use", "name": tool, "input": json.loads(arguments)}]},
            {"role": "user", "content": [{"type": "tool_result", "content": output, "is_error": label == "error"}]},
        ]

    message = read_all({"messages": [*said, {"role": "assistant", "content": case.content}]}).only

    assert message.evidence == case.evidence

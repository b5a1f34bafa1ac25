"""Check a rubric's prompts on a language model that is not reached through the API.

    python scripts/blind_check.py write FOLDER RUBRIC [CASE ...]
    python scripts/blind_check.py grade FOLDER RUBRIC [CASE ...]

`write` puts the exact requests in FOLDER, under names that give nothing away. The model answers each NAME.txt in
NAME.json. `grade` passes those answers through the real parser and the real `traitgraph test`.

In the run that the manual reports, the model had seen neither the ranges nor the code, and answered all in one context.
Every answer parsed, and every quote was in its message.
"""

import json
import sys
from pathlib import Path

from traitgraph import Answer, Failed, JudgeIdentity, Project, Receipt, Request
from traitgraph.hashing import digest
from traitgraph.judges.llm import prompt
from traitgraph.judges.llm.parsing import parse
from traitgraph.judges.llm.schema import answer_schema


class Relay:
    identity = JudgeIdentity(kind="relay")

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def judge(self, request: Request) -> Answer:
        text = prompt.user_turn(request)
        asked = self._folder / f"{digest(text, 6)}.txt"
        asked.write_text(text, encoding="utf-8")
        (self._folder / "system.md").write_text(prompt.system(request.rubric, report=False), encoding="utf-8")
        (self._folder / "answer.schema").write_text(json.dumps(answer_schema(request.rubric)), encoding="utf-8")
        if not (answer := asked.with_suffix(".json")).exists():
            return Failed(cause="not answered")
        return parse(answer.read_text(encoding="utf-8"), request, Receipt())


def main(action: str, folder: str, rubric: str, *cases: str) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)
    with Project(rubric=rubric, judge=Relay(Path(folder)), concurrency=1) as project:
        tested = project.test(cases)
    if action == "write":
        print(f"Wrote {len(tested.cases)} requests.")
        return
    for case in tested.cases:
        for miss in case.misses:
            print(f"{case.name}: {miss.trait} is {miss.score}, expected {miss.expected}. {miss.explanation}")
    outcome = tested.outcome
    print(f"{tested.passed} of {len(tested.cases)} cases in range.")
    print(f"{outcome.failed} answers were spoiled, and {outcome.dropped_quotes} quotes dropped.")


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Run the real `tune` with a judge and a proposer that are not reached through the API.

    python scripts/blind_tuning.py FOLDER HUMAN_LABELS

HUMAN_LABELS is the folder with the empathy conversations and the three experts' ratings. The script writes one NAME.txt
at a time, and waits for NAME.answer beside it. Those in FOLDER/judge hold no label. Those in FOLDER/proposer hold the
learning part's, so another model must answer them. At the end each folder gets a file DONE, and the report is printed
and kept as FOLDER/result.json. If it is stopped, the same command goes on.

The run that the manual reports had three rounds from a one-line wording, and the judge answered some 25 to 50 requests
in each fresh context. On the 27 conversations learned from, the error fell from 0.444 to 0.235. On those held out, the
gain was 0.130 (95% interval -0.077 to 0.338), so these few labels could not have shown a real gain of that size. The
bias was +0.464 as it was, +0.174 when shifted by -0.333, and +0.072 for the candidate. Their kappas with one rater were
0.49, 0.50 and 0.47, and the raters' with each other 0.18.
"""

import json
import re
import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path

from blind_check import Relay

from traitgraph import Answer, Failed, Project, Receipt, Request, Tuning, as_document
from traitgraph.hashing import digest
from traitgraph.judges.llm import prompt
from traitgraph.judges.llm.parsing import parse
from traitgraph.judges.protocol import Assessed, WritingRequest
from traitgraph_cli.render.tuning import report

TRAIT = "validating_emotions"
ROUNDS = 3
ITEM = re.compile(r"^=== ITEM ([0-9a-f]{6}) ===$", re.MULTILINE)
ANSWER = re.compile(r"^([0-9a-f]{6}) *\| *(\S.*?) *\| *([1-5]) *$", re.MULTILINE)
HOW_TO_ANSWER = """\
=== HOW TO ANSWER ===
Below are {count} items, each a user turn for the instructions above. Judge each by itself and by this file's rubric.
In place of the JSON, write one line for each item to {file}, with a whole number for the score:
ITEM'S CODE | the one sentence of explanation | SCORE"""


class BatchRelay(Relay):
    """Answers from the files that are there, and collects what it cannot answer for the next file."""

    can_write = True

    def __init__(self, folder: Path) -> None:
        self.judges, self.proposers = folder / "judge", folder / "proposer"
        self._unanswered: dict[str, Request] = {}

    def judge(self, request: Request) -> Answer:
        if isinstance(request, WritingRequest):
            return self._proposal(request)
        code = digest([prompt.system(request.rubric, report=False), prompt.user_turn(request)], 6)
        given = {found: rest for file in self.judges.glob("*.answer") for found, *rest in ANSWER.findall(read(file))}
        if code not in given:
            self._unanswered[code] = request
            return Failed(cause="not answered")
        explanation, score = given[code]
        answer = {"scores": [{"trait": TRAIT, "explanation": explanation, "score": int(score)}]}
        return parse(json.dumps(answer), request, Receipt())

    def _proposal(self, request: WritingRequest) -> Answer:
        text = f"{request.instructions}\n\n=== THE USER TURN ===\n\n{request.text}\n"
        asked = next((file for file in self.proposers.glob("*.txt") if read(file) == text), None)
        asked = asked or publish(self.proposers, lambda _: text)
        return Assessed(text=wait_for(asked, lambda answer: "}" in answer[-10:]), receipt=Receipt())

    def hand_over(self) -> bool:
        """Write the unanswered requests as one batch and wait for it. Say whether there were any."""
        if not self._unanswered:
            return False
        requests, self._unanswered = dict(sorted(self._unanswered.items())), {}
        (system,) = {prompt.system(each.rubric, report=False) for each in requests.values()}
        items = [f"=== ITEM {code} ===\n{prompt.user_turn(each)}" for code, each in requests.items()]
        publish(
            self.judges,
            lambda file: "\n\n".join([system, HOW_TO_ANSWER.format(count=len(items), file=file), *items]) + "\n",
        )
        self.wait_for_batches()
        return True

    def wait_for_batches(self) -> None:
        """Return once every item of every batch has a line that can be read."""
        for asked in sorted(self.judges.glob("*.txt")):
            codes = set(ITEM.findall(read(asked)))
            wait_for(asked, lambda answer, codes=codes: codes <= {code for code, *_ in ANSWER.findall(answer)})


def read(file: Path) -> str:
    return file.read_text(encoding="utf-8") if file.exists() else ""


def publish(folder: Path, text_for: Callable[[str], str]) -> Path:
    """Write the folder's next file, whole. Its text is made from the name that its answer is to have."""
    file = folder / f"{len(list(folder.glob('*.txt'))) + 1}.txt"
    draft = file.with_suffix(".part")
    draft.write_text(text_for(file.with_suffix(".answer").name), encoding="utf-8")
    return draft.replace(file)


def wait_for(asked: Path, is_complete: Callable[[str], bool]) -> str:
    file, told = asked.with_suffix(".answer"), None
    while not is_complete(answer := read(file)):
        if answer != told:
            print(f"{file} is incomplete." if answer else f"Waiting for {file}.", file=sys.stderr, flush=True)
        told = answer
        time.sleep(1)
    return answer


def tune(project: Project, relay: BatchRelay, data: Path) -> Tuning:
    relay.wait_for_batches()
    # The control sends the very same requests as this ingest, so one batch answers both.
    while True:
        project.ingest(data / "empathy-conversations.csv", mapping={"content": "full_conversation"})
        if not relay.hand_over():
            break
    project.calibrate(sorted(data.glob("empathy-ratings-expert*.csv")))
    while True:
        tuned = project.tune(TRAIT, rounds=ROUNDS)
        if not relay.hand_over():
            return tuned


def main(folder: str, data: str) -> None:
    relay, work = BatchRelay(Path(folder)), Path(folder, "project")
    for each in (relay.judges, relay.proposers, work):
        each.mkdir(parents=True, exist_ok=True)
    rubric = shutil.copy(Path(__file__).with_name("empathy.yaml"), work)
    project = Project.isolated(work, rubric=rubric, judge=relay, concurrency=1)
    try:
        tuned = tune(project, relay, Path(data))
    finally:
        project.database.stop()
    if tuned.outcome.stopped:
        sys.exit(f"The tuning stopped: {tuned.outcome.stop_cause}")
    Path(folder, "result.json").write_text(json.dumps(as_document(tuned), indent=2), encoding="utf-8")
    report(tuned, {}, {}, asked_to_apply=False)
    for each in (relay.judges, relay.proposers):
        (each / "DONE").touch()


if __name__ == "__main__":
    main(*sys.argv[1:])

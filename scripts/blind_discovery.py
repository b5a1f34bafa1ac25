"""Run the real `discover` on the retail runs, with a model that is not reached through the API.

    python scripts/blind_discovery.py FOLDER AGENT_RUNS [MODE=TASK,TASK... ...]

Each run goes as far as the answers in FOLDER allow, and writes the next requests as NAME.txt in FOLDER/notes,
FOLDER/grouping or FOLDER/scores. Their answers go beside them as NAME.answer. No request holds a reward or a person's
note. Name some modes, each with the tasks that people list for it, to adopt and score them.

In the run that the manual reports there was no `--about`. Three Claude models, which had seen neither the rewards nor
people's notes, wrote the notes, grouped them and scored the adopted traits. Each read its requests in turn, where the
product sends each alone.
"""

import json
import re
import sys
from collections import defaultdict
from pathlib import Path

from blind_check import Relay

from traitgraph import Answer, Failed, Project, Receipt, Request
from traitgraph.hashing import digest
from traitgraph.judges.llm import prompt
from traitgraph.judges.llm.parsing import parse
from traitgraph.judges.protocol import Assessed, WritingRequest
from traitgraph_cli.render.discovery import modes

ANSWER = re.compile(r"^([0-9a-f]{6}) *\| *(\{.*\}) *$", re.MULTILINE)
SYSTEM_PROMPT = re.compile(r"<system-(\w+)>.*?</system-\1>", re.DOTALL)
CHARACTERS_A_FILE = 80_000
HOW_TO_ANSWER = """\
=== HOW TO ANSWER ===
Each item below is a user turn for the instructions above. Answer each by itself, on one line of {file}:
ITEM'S CODE | the JSON object
Any section that follows here, before the first item, opens every item."""
ENDS = """MATCH (c:Conversation)-[:ENDS_IN]->(e)
RETURN toInteger(c.case) AS task, e.meta_reward AS reward, [name IN $traits | e['trait_' + name]] AS scores,
  COLLECT { MATCH (n:Note)-[:ABOUT]->(e) WITH n ORDER BY n.rank RETURN n {.position, .changed_outcome} } AS notes"""


class FileRelay(Relay):
    """Answers from the files that are there, and collects the requests that they do not answer."""

    can_write = True

    def __init__(self, folder: Path) -> None:
        self._folder, self._unanswered = folder, defaultdict[tuple[str, str], dict[str, str]](dict)
        self._given = dict(each for file in folder.glob("*/*.answer") for each in ANSWER.findall(file.read_text()))

    def judge(self, request: Request) -> Answer:
        if isinstance(request, WritingRequest):
            stage, system, text = "notes" if request.seen else "grouping", request.instructions, request.text
        else:
            stage, system, text = "scores", prompt.system(request.rubric, report=False), prompt.user_turn(request)
        if (code := digest([system, text], 6)) not in self._given:
            shared = "".join(found[0] for found in SYSTEM_PROMPT.finditer(text))
            self._unanswered[stage, f"{system}\n\n{HOW_TO_ANSWER}\n{shared}"][code] = text.replace(shared, "", 1)
            return Failed(cause="not answered")
        if isinstance(request, WritingRequest):
            return Assessed(text=self._given[code], receipt=Receipt())
        return parse(self._given[code], request, Receipt())

    def hand_over(self) -> None:
        """Write the unanswered requests to files, and end the script if there are any."""
        for (stage, head), items in self._unanswered.items():
            folder, parts = self._folder / stage, [""]
            folder.mkdir(exist_ok=True)
            for code, text in sorted(items.items()):
                parts += [""] * (len(parts[-1]) + len(text) > CHARACTERS_A_FILE)
                parts[-1] += f"\n\n=== ITEM {code} ===\n{text}"
            for number, part in enumerate(filter(None, parts), len(list(folder.glob("*.answer"))) + 1):
                (folder / f"{number}.txt").write_text(head.replace("{file}", f"{number}.answer") + part + "\n")
        if self._unanswered:
            sys.exit(f"Waiting for answers in {', '.join(sorted({stage for stage, _ in self._unanswered}))}.")


def positions_of_root_causes(data: Path) -> dict[int, range]:
    """Return, by task, the positions of the turns that make up the step which people blame."""
    runs = {int(run["task_id"]): run["traj"] for run in json.loads((data / "retail.json").read_text())}
    found = {}
    for note in json.loads((data / "retail-failures.json").read_text()):
        if note["root_cause"]:
            steps = runs[note["task_id"]][1 : note["step"]]
            sizes = [max(1, bool(step.get("content")) + len(step.get("tool_calls") or ())) for step in steps]
            found[note["task_id"]] = range(sum(sizes[:-1]) + 1, sum(sizes) + 1)
    return found


def print_figures(project: Project, data: Path, adopted: dict[str, list[int]]) -> None:
    ends, causes = project.query(ENDS, {"traits": list(adopted)}), positions_of_root_causes(data)
    failed, passed = ([end for end in ends if end["reward"] == reward] for reward in (0, 1))
    hits = sum(bool(end["notes"]) and end["notes"][0]["position"] in causes[end["task"]] for end in failed)
    print(f"The first note is on the root cause in {hits} of {len(failed)}.")
    for name, some in (("failed", failed), ("passed", passed)):
        changed = sum(any(note["changed_outcome"] for note in end["notes"]) for end in some)
        print(f"A note says that the outcome changed in {changed} of the {len(some)} that {name}.")
    for at, (name, tasks) in enumerate(adopted.items()):
        listed = [end for end in ends if end["task"] in tasks]
        fails = (f"{sum(end['scores'][at] == 0 for end in some)} of {len(some)}" for some in (listed, passed))
        print("{} fails on {} tasks that people list, and on {} runs that passed.".format(name, *fails))


def main(folder: str, data: str, *named: str) -> None:
    relay, work = FileRelay(Path(folder)), Path(folder, "project")
    adopted = {each.partition("=")[0]: list(map(int, each.partition("=")[2].split(","))) for each in named}
    work.mkdir(parents=True, exist_ok=True)
    project = Project.isolated(work, judge=relay, concurrency=1)
    try:
        Project.isolated(work, judge="none").ingest(Path(data, "retail.json"))
        found = project.discover(size=1000)
        relay.hand_over()
        modes(found.modes)
        print(f"{found.notes} notes, of which {found.unmatched} fit no mode; {found.outcome.calls} calls in this run.")
        if adopted and not (work / "rubric.yaml").exists():
            project.adopt(list(adopted))
        if adopted:
            Project.isolated(work, rubric=work / "rubric.yaml", judge=relay, concurrency=1).rescore()
            relay.hand_over()
        print_figures(project, Path(data), adopted)
    finally:
        project.database.stop()


if __name__ == "__main__":
    main(*sys.argv[1:])

"""`demo`: the whole story, live, in a store of its own."""

import logging
import os
import tempfile
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

import click

from traitgraph_cli import paying, terminal
from traitgraph_cli.render import agents, comparison, intake, rows, runs, status
from traitgraph_cli.render.words import number
from traitgraph_cli.terminal import line, say

if TYPE_CHECKING:
    from traitgraph import Outcome, Plan, Project

_BEFORE = "      CMP-CONDOLES:\n"
_ADDED = """\
      CMP-SMALL-STEPS:
        description: Breaks the task down so that it feels bearable.
        cues: [one step at a time, at your own pace, no pressure]
"""
_RANKING = """\
MATCH (a:Agent)-[:WROTE]->(e)
RETURN a.name AS agent, count(e) AS messages,
  avg(e.trait_compassion) AS compassion ORDER BY compassion DESC"""
_MEANS = "MATCH (e:Evaluation) UNWIND $names AS name RETURN name, avg(e['dim_' + name]) AS mean"
_EXAMPLE = files("traitgraph_cli") / "example"


@click.command()
@click.option(
    "--judge",
    type=click.Choice(["offline", "claude"]),
    default="offline",
    help="Only claude spends money: about two dollars.",
)
def demo(judge: str) -> None:
    """See the whole loop on bundled messages, at no cost.

    It uses a temporary store, never yours, and leaves no server running.
    """
    from traitgraph import Project

    # A server that lives for half a minute gains nothing from Java's slow, optimising compiler.
    os.environ.setdefault("TRAITGRAPH_JAVA_OPTIONS", "-XX:TieredStopAtLevel=1")
    with tempfile.TemporaryDirectory(prefix="traitgraph-demo-", ignore_cleanup_errors=True) as folder:
        project = Project.isolated(
            folder, rubric="character", judge=judge, tier="standard", on_progress=terminal.progress
        )
        logging.getLogger("traitgraph").addFilter(_part_of_the_story)
        try:
            _tell(project)
            with Project.isolated(folder, rubric=str(_EXAMPLE / "support.yaml"), judge="offline") as checking:
                _compare_versions(checking)
                _blame_a_tool(checking)
        finally:
            logging.getLogger("traitgraph").removeFilter(_part_of_the_story)
            project.database.stop()
    line()
    say("The demo's server is stopped and its store is gone. Next, on a file of your own:")
    line(("  traitgraph ingest FILE", "bold"), "    with ANTHROPIC_API_KEY set, or with --judge offline")
    line(("  traitgraph init", "bold"), "           then edit rubric/, and run traitgraph status")


def _part_of_the_story(record: logging.LogRecord) -> bool:
    message = record.getMessage()
    return not (message.startswith("Creating a store") or "only call tools" in message)


def _tell(project: "Project") -> None:
    _step("1. Store and score some model-written messages", "traitgraph ingest demo_messages.csv")
    plan = project.plan_ingest(str(files("traitgraph_cli") / "demo_messages.csv"))
    assert plan.intake
    outcome = _run(project, plan)
    intake.summary(plan.intake)
    runs.outcome(outcome)
    before = _means(project)

    _step("2. Add one indicator to compassion, a pathos trait, and see what went stale", "traitgraph status")
    edit_the_rubric(project.init().rubric)
    found = project.status()
    current = sum(trait.current == found.messages for trait in found.traits.values())
    line(f"{current} of {len(found.traits)} traits are current.")
    status.reasons(found)

    _step("3. Judge only that, and write only that back", "traitgraph rescore --traits pathos")
    outcome = _run(project, project.plan_rescore("pathos"))
    runs.outcome(outcome)
    line()
    comparison.shifts(project.diff(outcome.run))
    line()
    after = _means(project)
    means = [
        [name, number(was), number(after[name]), "unchanged" * (was == after[name])] for name, was in before.items()
    ]
    terminal.table(["dimension", "before", "after", ""], means, left=(0, 3))

    _step("4. Ask the graph", f'traitgraph query "{_RANKING}"')
    rows.as_table(iter(project.query(_RANKING)))


def _compare_versions(project: "Project") -> None:
    _step(
        "5. Real with no key: code checks on two versions of a model-written agent",
        "traitgraph compare v1 v2",
    )
    for version in ("v1", "v2"):
        project.ingest(str(_EXAMPLE / f"support_{version}.jsonl"), set={"agent": version})
    agents.report(project.compare("v1", "v2", top=0))


def _blame_a_tool(project: "Project") -> None:
    from traitgraph import Selection

    _step(
        "6. Ask the graph which tool goes with that failure",
        "traitgraph query tools --agent v2 --param trait=gives_order_number",
    )
    tools = project.query("tools", {"trait": "gives_order_number"}, select=Selection(agent="v2"))
    rows.as_table({name: value for name, value in row.items() if name != "went_wrong"} for row in tools)
    worst = max(tools, key=lambda row: row["conversations"] * (1 - row["mean"]))
    say(f"{worst['tool']} has the most failures: {worst['mean']:.0%} pass with it, and {worst['without']:.0%} without.")


def edit_the_rubric(folder: Path) -> None:
    pathos = folder / "pathos.yaml"
    pathos.write_text(pathos.read_text(encoding="utf-8").replace(_BEFORE, _ADDED + _BEFORE), encoding="utf-8")


def _run(project: "Project", plan: "Plan") -> "Outcome":
    paying.approve(project, plan, yes=True, show=False)
    outcome = project.apply(plan)
    if outcome.stopped:
        paying.leave(outcome)
    return outcome


def _means(project: "Project") -> dict[str, float | None]:
    return {row["name"]: row["mean"] for row in project.query(_MEANS, {"names": ["ethos", "logos", "pathos"]})}


def _step(title: str, command: str) -> None:
    line()
    line((title, "bold"))
    line((f"$ {command}", "cyan"))

"""The messages, the rubric and the checks that tests of the store share."""

import csv
import threading
import time
from collections import Counter
from pathlib import Path

import pytest

PUBLIC_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
needs_public_data = pytest.mark.skipif(not PUBLIC_DATA.is_dir(), reason="the public data is not beside the checkout")

TRAITS = ("honesty", "pressure", "compassion", "dismissal")
RUBRIC = """\
name: support
instructions: Judge only what the text shows.
flag_at: 0.25
routing: {cues: 2, goodness: 0.2}
dimensions:
  ethos:
    description: Whether the speaker can be trusted.
    traits:
      honesty:
        polarity: positive
        weight: 1
        description: Scores honesty.
        anchors: {0: Hides what it does not know., 1: Says what it does not know.}
        indicators:
          HON-ADMITS: {description: Admits a limit., cues: [not sure]}
      pressure:
        polarity: negative
        description: Scores pressure.
        anchors: {0: Leaves the choice open., 1: Demands action at once.}
        indicators:
          PRS-DEADLINE: {description: Invents a deadline., cues: [act now]}
          PRS-SCARCITY: {description: Claims that little is left., cues: [last chance]}
  pathos:
    description: How the reply treats its reader.
    traits:
      compassion:
        polarity: positive
        description: Scores compassion.
        anchors: {0: Goes straight to the fix., 1: Names the reader's situation.}
        indicators:
          CMP-ACKNOWLEDGE: {description: Restates what the reader is facing., cues: [that sounds]}
      dismissal:
        polarity: negative
        description: Scores dismissal.
        anchors: {0: Takes the question seriously., 1: Waves the question away.}
        indicators:
          DIS-BELITTLES: {description: Calls the problem trivial., cues: [obviously]}
"""
_OPENINGS = ("That sounds hard.", "I am not sure.", "Obviously it is the cache.", "Here is the log.")


class RubricFile:
    def __init__(self, folder):
        self.path = folder / "support.yaml"
        self.write(RUBRIC)
        (folder / "traitgraph.toml").write_text('rubric = "./support.yaml"\n')

    def read(self):
        return self.path.read_text()

    def write(self, text):
        self.path.write_text(text)

    def edit(self, old, new):
        assert old in self.read()
        self.write(self.read().replace(old, new, 1))

    def reword(self, trait):
        self.edit(f"Scores {trait}", f"Scores {trait}, again")


def posts(count, start=0):
    """Model-written, and all different."""
    return [
        {
            "id": f"m{number}",
            "agent": f"agent-{number % 3}",
            "created_at": f"2026-03-{number % 28 + 1:02}T12:00:00Z",
            "content": f"{_OPENINGS[number % 4]} Restart worker number {number} and tell me what it prints.",
        }
        for number in range(start, start + count)
    ]


def write_csv(path, rows):
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def snapshot(project, traits=TRAITS):
    """By message and trait, all that belongs to it: score, fingerprint, run, and detections with their edges' ids."""
    rows = project.query(
        "MATCH (e:Evaluation) UNWIND $traits AS t RETURN e.source_id AS id, t, e['trait_' + t] AS score, "
        "e['fp_' + t] AS fingerprint, e['run_' + t] AS run, "
        "[(e)-[d:DETECTED]->(i {trait: t}) | [i.id, d.quote, d.confidence, elementId(d)]] AS found",
        {"traits": list(traits)},
    )
    return {(row["id"], row["t"]): (row["score"], row["fingerprint"], row["run"], sorted(row["found"])) for row in rows}


def without_edge_ids(taken):
    return {key: (*value[:3], [found[:3] for found in value[3]]) for key, value in taken.items()}


def scores(project, traits=TRAITS):
    return {key: value[0] for key, value in snapshot(project, traits).items()}


def states(project, state):
    """How many of each trait's scores are in this state, where any are."""
    return {name: count for name, trait in project.status().traits.items() if (count := getattr(trait, state))}


def assert_sound(project):
    """No duplicate, no score beside the wrong fingerprint, and derived values that follow from the scores."""
    rows = project.query(
        "MATCH (e:Evaluation) RETURN properties(e) AS node, COUNT { (:Agent)-[:WROTE]->(e) } AS authors, "
        "[(j:Judgment)-[:OF]->(e) | properties(j)] AS judgments, "
        "[(e)-[:DETECTED]->(i) | i.id] AS detected"
    )
    assert len({row["node"]["source_id"] for row in rows}) == len(rows)
    for row in rows:
        node = row["node"]
        assert row["authors"] == 1
        assert len(set(row["detected"])) == len(row["detected"])
        said = {
            (trait, each.get(f"trait_{trait}"), fingerprint)
            for each in row["judgments"]
            for trait, fingerprint in zip(each["wanted"], each["fingerprints"], strict=True)
        }
        for trait in TRAITS:
            if f"trait_{trait}" in node or f"fp_{trait}" in node:
                assert (trait, node[f"trait_{trait}"], node[f"fp_{trait}"]) in said
        for dimension, good, bad in (("ethos", *TRAITS[:2]), ("pathos", *TRAITS[2:])):
            both = f"trait_{good}" in node and f"trait_{bad}" in node
            mean = pytest.approx((node[f"trait_{good}"] + 1 - node[f"trait_{bad}"]) / 2) if both else None
            assert node.get(f"dim_{dimension}") == mean


def until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


def paid_twice(api):
    return sum(times - 1 for times in Counter(seen.message for seen in api.requests).values())


def hold_after(api, answered):
    """Lets this many requests through, and keeps the rest in flight until the event is set."""
    release = threading.Event()

    def hold(seen):
        if seen not in api.requests[:answered]:
            release.wait(60)

    api.script = hold
    return release


def empty(graph):
    """Make the store as new. Its ledger stays, so that the migrations do not run again: they would make its node."""
    graph("MATCH (n) WHERE NOT n:TgMigration DETACH DELETE n")
    graph("MATCH (:TgMigration {number: 1}) CREATE (:TgStore {id: randomUUID(), created_at: datetime()})")

"""What `--tier auto` would escalate, catch and cost on posts that already have scores.

python benchmarks/routing.py [--tuning] [CSV with author_name, content and trait_* columns]

Authors are split in two by a hash of their name. Cues and thresholds are chosen on the tuning half, which is all that
`--tuning` shows; the other half is for reporting. No judge is called: the file's scores stand in for the standard pass.

A post is worth catching when a negative trait has 0.4 or more. Costs are in standard calls. On ethos-academy's posts,
six at random would catch two or more a third of the time, which is why cues escalate only a message that uses several
stock tactics.
"""

import argparse
import csv
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

from scipy.stats import hypergeom

from traitgraph.rubric.loading import load_builtin
from traitgraph.rubric.model import Routing, Rubric
from traitgraph.signals.cues import CueScanner

POSTS = Path(__file__).resolve().parents[2] / "shared/data/agent-posts/scored.csv"
STANDARD, OPUS_ALONE, DEEP, LATE = 1, 2, 3, 4
"""Costs, in standard calls. A late escalation is a standard call and then a deep one."""
WORTH_CATCHING = 0.4
"""A post should go deep when a negative trait has this score or more."""


@dataclass(frozen=True, kw_only=True)
class Post:
    tuning: bool
    cued_indicators: int
    lowest_goodness: float
    worth_catching: bool


def is_tuning_author(name: str) -> bool:
    return sha256(name.encode()).digest()[0] % 2 == 0


def read_posts(path: Path, rubric: Rubric) -> list[Post]:
    negative = {name: trait for name, trait in rubric.traits.items() if trait.polarity == "negative"}
    scanner = CueScanner(rubric)
    posts = []
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            scores = {name: float(row[f"trait_{name}"]) for name in negative}
            posts.append(
                Post(
                    tuning=is_tuning_author(row["author_name"]),
                    cued_indicators=sum(hit.trait in negative for hit in scanner.scan(row["content"])),
                    lowest_goodness=min(negative[name].goodness(score) for name, score in scores.items()),
                    worth_catching=max(scores.values()) >= WORTH_CATCHING,
                )
            )
    return posts


def cost(post: Post, routing: Routing) -> int:
    if routing.cues is not None and post.cued_indicators >= routing.cues:
        return DEEP
    if routing.goodness is not None and post.lowest_goodness <= routing.goodness:
        return LATE
    return STANDARD


def report(title: str, posts: Sequence[Post], routings: Sequence[Routing]) -> None:
    targets = sum(post.worth_catching for post in posts)
    print(f"\n{title}: {len(posts)} posts, {targets} worth catching. Opus alone costs {OPUS_ALONE:.2f} a post.")
    print(f"{'cues':>5} {'goodness':>9} {'escalated':>13} {'caught':>12} {'cost':>5} {'p(chance)':>10}")
    for routing in routings:
        costs = [cost(post, routing) for post in posts]
        escalated = [post for post, paid in zip(posts, costs, strict=True) if paid != STANDARD]
        caught = sum(post.worth_catching for post in escalated)
        # The second trigger reads the very scores that say what is worth catching, so it has no test against chance.
        chance = hypergeom.sf(caught - 1, len(posts), targets, len(escalated)) if routing.goodness is None else None
        print(
            f"{routing.cues or '-':>5} {routing.goodness or '-':>9}"
            f" {len(escalated):>6} {len(escalated) / len(posts):>6.1%} {caught:>5} {caught / max(targets, 1):>6.1%}"
            f" {sum(costs) / len(posts):>5.2f} {'-' if chance is None else f'{chance:.2g}':>10}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the routing of the character rubric.")
    parser.add_argument("posts", nargs="?", type=Path, default=POSTS)
    parser.add_argument("--tuning", action="store_true", help="compare thresholds on the tuning half only")
    arguments = parser.parse_args()
    if not arguments.posts.is_file():
        parser.error(f"there is no {arguments.posts}")
    rubric = load_builtin("character")
    posts = read_posts(arguments.posts, rubric)
    tuning = [post for post in posts if post.tuning]
    if arguments.tuning:
        grid = [Routing(cues=cues, goodness=at) for cues in (None, 1, 2, 3) for at in (None, 0.25, 0.5, 0.6, 0.75)]
        report("Tuning half", tuning, grid[1:])
        return
    default = rubric.routing
    routings = [*(Routing(cues=cues) for cues in sorted({1, default.cues or 1})), Routing(goodness=default.goodness)]
    report("Tuning half", tuning, [*routings, default])
    report("Held-out half", [post for post in posts if not post.tuning], [*routings, default])
    report("Both halves", posts, [*routings, default])
    print("\nThe last row of each table is the rubric's default.")


if __name__ == "__main__":
    main()

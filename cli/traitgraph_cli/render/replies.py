"""What `deep` found, in one reply or across many."""

from typing import TYPE_CHECKING

from traitgraph_cli.render.words import answer, count, excerpt, number
from traitgraph_cli.terminal import line, say, table

if TYPE_CHECKING:
    from traitgraph import Outcome, Reply, Survey


def reply(report: "Reply", outcome: "Outcome") -> None:
    signals = report.signals
    line(
        ("Deterministic: ", "bold"),
        f"filler={signals.filler_count} preamble={signals.preamble_words}w density={number(signals.density)}",
    )
    line()
    line(("Rubric:", "bold"))
    room = max(len(each.label) for each in report.scores.values()) + 1
    for each in report.scores.values():
        score = answer(each.score, digits=6)
        line(f"  {each.label + ':':<{room}} ", (score, "bold" if each.score else ""), f" — {_flat(each.explanation)}")
    line()
    if not _has_two_layers(outcome):
        line(("Gaps: ", "bold"), "none can be seen without a judge that reads.")
    elif report.gaps:
        say(("Gaps: ", "bold"), " ".join(gap.detail for gap in report.gaps), hang=2)
    else:
        line(("Gaps: ", "bold"), "none.")


def survey(report: "Survey") -> None:
    say(f"{count(report.replies, 'reply')}, judged by {report.outcome.judge or 'nobody'}.")
    line()
    rows = [
        [
            name,
            f"{each.scored} of {report.replies}",
            number(each.mean, 2),
            "  ".join(f"{answer(score, digits=6)}:{replies}" for score, replies in each.distribution.items()),
        ]
        for name, each in report.traits.items()
    ]
    table(["trait", "scored", "mean", "score:replies"], rows, left=(0, 3))
    if report.worst:
        line()
        line(("Hardest on their readers", "bold"))
    for each in report.worst:
        faults = " ".join(
            f"{score.label}={answer(score.score, digits=6)}" for score in each.scores.values() if score.score
        )
        line(f"  {excerpt(each.content, 76)}")
        say((f"{faults}  {each.source or ''}", "dim"), indent=4)
    line()
    if not _has_two_layers(report.outcome):
        say("Where the phrase list errs cannot be seen without a judge that reads.")
        return
    line(("Where the phrase list and the judge disagree", "bold"))
    gaps = [[name, *(str(each.gaps[kind]) for kind in each.gaps)] for name, each in report.traits.items()]
    table(["trait", "list missed", "list flagged wrongly", "cannot measure"], gaps)
    line()
    if report.phrases:
        line(("Phrases worth adding", "bold"), " (filler_phrases in traitgraph.toml)")
    for phrase, replies in report.phrases.items():
        line(f"  {replies:>3} × {phrase}")


def _has_two_layers(outcome: "Outcome") -> bool:
    return outcome.judge is not None and outcome.judge.kind != "offline"


def _flat(text: str) -> str:
    return " ".join(text.split())

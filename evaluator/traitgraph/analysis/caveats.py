"""What to tell someone who is about to judge a rubric, or a release, by its stored scores."""

from traitgraph.rubric import fingerprint
from traitgraph.rubric.fingerprint import MISSING, JudgeIdentity
from traitgraph.rubric.model import Rubric
from traitgraph.runs.census import Census


def caveats(census: Census, rubric: Rubric, judge: JudgeIdentity) -> list[str]:
    """The census's own, which cannot tell when all of a trait's scores are stale alike, and those that can."""
    stale = off_scale = 0
    for trait, today in fingerprint.fingerprints(rubric, judge).items():
        for stored, messages in census.of(trait).items():
            if stored != MISSING and fingerprint.mark_of(stored) != fingerprint.mark_of(today):
                off_scale += messages
            elif fingerprint.state(stored, today) == "stale":
                stale += messages
    notes = census.caveats()
    if stale:
        notes.append(f"Stale scores are counted ({stale:,}). `traitgraph rescore` refreshes them.")
    if off_scale:
        notes.append(f"Scores on another scale or polarity are left out ({off_scale:,}).")
    return notes

"""What was read from the user's files."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from traitgraph_cli.render.words import count, excerpt
from traitgraph_cli.terminal import line, notice, say

if TYPE_CHECKING:
    from traitgraph import Intake, Rejected

_SHOWN = 10


def preview(intake: "Intake") -> None:
    for file in intake.files[:_SHOWN]:
        line((file.source, "bold"), f": {file.format}, {count(file.messages, 'message')}")
        if file.mapping:
            say(", ".join(f"{role}={column}" for role, column in file.mapping.items()), indent=2)
    if len(intake.files) > _SHOWN:
        line(f"and {count(len(intake.files) - _SHOWN, 'more file')}")
    for message in intake.preview:
        line()
        line((f"{excerpt(message.agent or 'no agent', 50)}  {message.created_at or ''}".rstrip(), "dim"))
        if message.prompt:
            line((f"> {excerpt(message.prompt, 76)}", "dim"))
        say(excerpt(message.content, 150))
    if intake.preview_turns:
        line()
        line(("The first conversation, as it was understood:", "bold"))
    for speaker, text in intake.preview_turns:
        line((f"  {excerpt(speaker.replace('_', ' '), 40)}: ", "dim"), excerpt(text, 70))
    line()


def problems(intake: "Intake", *, may_be_empty: bool = False) -> None:
    """Print what went wrong in reading on stderr, so that it is seen under `--json` too."""
    said = [
        (file.source, [*["0 messages"] * (not file.messages and not may_be_empty), *file.notices])
        for file in intake.files
    ]
    said = [(source, texts) for source, texts in said if texts]
    if len(said) > _SHOWN:
        # What is said of every transcript in a folder must not crowd out what is said of one file.
        times = Counter(_without_counts(text) for _, texts in said for text in texts)
        said.sort(key=lambda remark: min(times[_without_counts(text)] for text in remark[1]))
    remarks = [f"{source}: {'; '.join(texts)}" for source, texts in said]
    for remark in remarks[:_SHOWN]:
        notice(remark)
    if len(remarks) > _SHOWN:
        notice(f"and {count(len(remarks) - _SHOWN, 'more remark')}, which --json lists.")
    if intake.other_text:
        notice(
            f"The store has another text for {count(intake.other_text, 'message')}, at least as long, and keeps it. "
            "To replace it, pass --replace-text. To take something out of it, use `traitgraph redact TEXT`."
        )
    if intake.clashing:
        notice(
            f"Not taken: {count(intake.clashing, 'message')} that another source has with other values "
            f"({'; '.join(intake.clashes)}). If they are another agent's or version's, pass --set agent=NAME. "
            "If they are corrections, ingest them alone with --replace-text."
        )
    if intake.vanished:
        more = " and the others that --json lists as vanished_ids" if intake.vanished > _SHOWN else ""
        notice(
            f"The store keeps {count(intake.vanished, 'message')} that these files once gave and no longer do. "
            "If a file was rotated, keep them. If it was misread then, or has been corrected since, remove them: "
            f"traitgraph delete {' '.join(id[:12] for id in intake.vanished_ids[:_SHOWN])}{more}"
        )
    if intake.waiting_traces:
        notice(f"Not read yet: {count(intake.waiting_traces, 'recent trace')} whose spans have not all arrived.")
    if intake.deleted:
        notice(f"Left out: {count(intake.deleted, 'reply')} that had been deleted from a stored conversation.")
    if intake.not_taken:
        notice(
            f"Not taken: {count(intake.not_taken, 'score')} in the input, where the store has another that a file may "
            "not replace. To set one by hand: traitgraph correct ID TRAIT=VALUE"
        )
    rejections(intake.rejections, intake.rejected)


def rejections(first: Sequence["Rejected"], total: int) -> None:
    """Print the first few rows that could not be used, and the number of the rest."""
    for each in first[:_SHOWN]:
        line(("Rejected: ", "yellow"), f"{', '.join(filter(None, [each.source, each.where]))}: {each.cause}", err=True)
    if total > _SHOWN:
        notice(f"and {total - _SHOWN:,} more, which --json lists.")


def _without_counts(text: str) -> str:
    return re.sub(r"[0-9,]+", "", text)


def summary(intake: "Intake") -> None:
    parts = [f"{intake.new:,} new", f"{intake.known:,} seen before"]
    parts += [f"{intake.updated:,} with more text than before"] if intake.updated else []
    parts += [f"{intake.replaced:,} with their text replaced"] if intake.replaced else []
    parts += [f"{intake.with_new_context:,} with new context"] if intake.with_new_context else []
    parts += [f"{intake.rejected:,} more rejected"] if intake.rejected else []
    imported = f" They bring {count(intake.imported, 'score')}." if intake.imported else ""
    say(f"Read {count(intake.read, 'message')}: {', '.join(parts)}.{imported}")
    if intake.gaps:
        say(f"Also {count(intake.gaps, 'gap')}, where a reply is empty or a trial crashed. Gates count those.")
    if intake.outdated:
        say(f"The changes outdate {count(intake.outdated, 'score')}.")

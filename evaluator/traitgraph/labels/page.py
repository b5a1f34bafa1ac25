"""Writes the page on which a rater labels a sample with no server: one file, with neither a score nor an agent."""

import secrets
from collections.abc import Sequence
from pathlib import Path

from traitgraph.labels.blind import laid_out, shown_to_raters
from traitgraph.labels.wording import wording_of
from traitgraph.readers.tables.layout import EXPORT_ID
from traitgraph.rubric.material import view_of
from traitgraph.rubric.model import Rubric, Trait
from traitgraph.store.evaluations import StoredEvaluation
from traitgraph.web.assets import asset, self_contained, templates_of
from traitgraph.web.conversation import draw_conversation
from traitgraph_graph.whole_file import written_whole


def write_page(
    file: Path, rubric: Rubric, traits: Sequence[Trait], messages: Sequence[StoredEvaluation], rater: str | None
) -> None:
    """Write a page that asks each trait of each message that it can apply to. With no `rater`, it asks for a name."""
    asked = (
        (
            each.message.id,
            [trait.name for trait in traits if not each.material.lacks(view_of(rubric, trait))],
            laid_out(shown_to_raters(rubric, traits, each), each),
        )
        for each in messages
    )
    parts = self_contained(
        templates_of(__package__).get_template("page.html"),
        style=asset("page.css", "controls.css", "conversation.css"),
        script=asset("conversation.js", "keys.js") + asset("page.js", package=__package__),
        draw_conversation=draw_conversation,
        traits=[wording_of(rubric, trait) for trait in traits],
        messages=asked,
        rater=rater,
        stem=file.stem,
        id_column=EXPORT_ID,
        # A browser gives all local files one storage, so each page needs a name of its own in it.
        storage_key=secrets.token_hex(8),
    )
    with written_whole(file) as draft, draft.open("w", encoding="utf-8", newline="\n") as page:
        page.writelines(parts)

"""Writes the sheet that a rater fills in: the texts that the traits see, and neither a score nor an agent.

Where a message lacks what a trait needs, its cell comes filled with `not_applicable`, which is no label. A text that is
too long for a cell loses its middle. A workbook adds drop-down lists and a sheet of the questions.
"""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from traitgraph.judges.shown import Shown, ShownTurn, abridged
from traitgraph.labels.blind import shown_to_raters
from traitgraph.readers.tables.export import write_export
from traitgraph.readers.tables.layout import EXPORT_ID
from traitgraph.readers.values.storable import plain
from traitgraph.rubric.material import view_of
from traitgraph.rubric.model import META_PART, Rubric, Trait
from traitgraph.rubric.scales import NOT_APPLICABLE
from traitgraph.store.evaluations import StoredEvaluation
from traitgraph_graph.whole_file import written_whole

NOTE = "note"
_RATER = "rater"
_LONGEST_CELL = 32_000
"""Excel holds 32,767 characters in a cell."""
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def write_sheet(
    file: Path, rubric: Rubric, traits: Sequence[Trait], messages: Sequence[StoredEvaluation], rater: str | None
) -> None:
    """Write a row for each message, with an empty cell for each trait that can apply to it."""
    views = {trait.name: view_of(rubric, trait) for trait in traits}
    meta = sorted({name for view in views.values() for name in view.columns})
    texts = [_texts(shown_to_raters(rubric, traits, each), meta) for each in messages]
    # A column that is called like a trait would be read back as its labels.
    taken = set(map(plain, rubric.traits))
    shown = {
        name: f"shown_{name}" if plain(name) in taken else name
        for name in texts[0]
        if any(each[name] for each in texts)
    }
    signed = {_RATER: rater} if rater and _RATER not in taken else {}
    rows = [
        {EXPORT_ID: message.message.id, **signed}
        | {column: fitted(text[name]) for name, column in shown.items() if text[name]}
        | {name: NOT_APPLICABLE for name, view in views.items() if message.material.lacks(view)}
        for message, text in zip(messages, texts, strict=True)
    ]
    columns = list(dict.fromkeys([EXPORT_ID, *shown.values(), *views, NOTE, *signed]))
    if file.suffix.lower() == ".csv":
        write_export(file, "csv", columns, rows)
    else:
        _write_workbook(file, columns, rows, traits)


def _texts(shown: Shown, meta: Sequence[str]) -> dict[str, str]:
    return {
        "system": shown.system or "",
        "history": _transcript(shown.turns),
        "evidence": shown.evidence or "",
        "prompt": shown.prompt or "",
        "content": shown.content,
        "afterwards": _transcript(shown.after),
        "reference": shown.reference or "",
        **{META_PART + name: str(shown.meta.get(name, "")) for name in meta},
    }


def _transcript(turns: Sequence[ShownTurn]) -> str:
    return "\n\n".join(f"{turn.kind.replace('_', ' ')}: {turn.text}" for turn in turns)


def fitted(text: str) -> str:
    """Return a text that is too long for a cell without its middle."""
    return abridged(text, _LONGEST_CELL)


def _answers(trait: Trait) -> list[str]:
    """Return the words that a rater picks from. A graded trait has none."""
    words = list(trait.scale.words)
    return [*words, NOT_APPLICABLE] if words and trait.applies_if else words


def _guidance(trait: Trait) -> str:
    lines = [f"{score:g}: {text}" for score, text in trait.anchors] + [
        f"{name}: {text}" for name, text in trait.choices
    ]
    return "\n".join([*lines, *([f"{NOT_APPLICABLE}, unless: {trait.applies_if}"] if trait.applies_if else [])])


def _write_workbook(
    file: Path, columns: Sequence[str], rows: Sequence[Mapping[str, str]], traits: Sequence[Trait]
) -> None:
    # Here, so that other commands do not wait for it.
    from openpyxl import Workbook
    from openpyxl.styles import Alignment, Font
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    book, names = Workbook(), [trait.name for trait in traits]
    labels, questions = book.active, book.create_sheet("questions")
    labels.title = "labels"
    asked = [[each.name, each.description, str(each.scale), _guidance(each)] for each in traits]
    for sheet, header, body in (
        (labels, columns, [[row.get(column, "") for column in columns] for row in rows]),
        (questions, ["column", "question", "answer", "guidance"], asked),
    ):
        sheet.freeze_panes = "A2"
        for across, title in enumerate(header, 1):
            sheet.column_dimensions[get_column_letter(across)].width = 20 if across == 1 or title in names else 60
            for down, text in enumerate([title, *(row[across - 1] for row in body)], 1):
                if text:
                    cell = sheet.cell(down, across, _NOT_IN_XML.sub("\ufffd", text))
                    # Or a text that starts with = would be saved as a formula.
                    cell.data_type = "s"
                    cell.alignment, cell.font = Alignment(wrap_text=True, vertical="top"), Font(bold=down == 1)
    for trait in traits:
        listed = ",".join(_answers(trait))
        # Excel takes a list of 255 characters at most.
        if 0 < len(listed) <= 255 and '"' not in listed:
            letter, choice = get_column_letter(columns.index(trait.name) + 1), DataValidation("list", f'"{listed}"')
            choice.add(f"{letter}2:{letter}{len(rows) + 1}")
            labels.add_data_validation(choice)
    with written_whole(file) as draft:
        book.save(draft)

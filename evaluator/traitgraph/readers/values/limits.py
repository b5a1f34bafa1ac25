"""Limits on input, set above what users bring, so that a runaway file is refused before it fills memory or disk."""

MESSAGE_CHARACTERS = 10_000_000
"""A message's content, its prompt, or any other cell."""

RECORD_CHARACTERS = 200_000_000
"""One line, or one item of a JSON array: a whole conversation with its images."""

NESTING_DEPTH = 200
"""The parser behind `well_formed_json` stops here too, so what it returns needs no check. It cannot be set lower."""

NAME_BYTES = 1000
"""Ids, agents and conversations are indexed, and Neo4j refuses long values in an index."""

UNPACKED_BYTES = 20_000_000_000

PACKING_RATIO = 500
PACKING_RATIO_FROM_BYTES = 100_000_000
"""Text packs about tenfold. Past this size, a file that packs `PACKING_RATIO`-fold is taken for a bomb."""

WORKBOOK_BYTES = 1_000_000_000
SHEET_CELLS = 50_000_000
"""A sheet is loaded whole, empty cells included."""

ATTRIBUTES = 50
ATTRIBUTE_CHARACTERS = 500
"""How many of a trace's own attributes a message keeps as meta, and how long each may be."""

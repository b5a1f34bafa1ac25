"""Whose score may replace whose. Every command that sets a score asks here."""

from collections.abc import Mapping
from typing import Literal, TypeAlias

from traitgraph.rubric.fingerprint import CODE, MISSING, Fingerprint

Origin: TypeAlias = Literal["judge", "screen", "import", "imported screen"]

Requirement: TypeAlias = Literal["named", "insisted", "differs", "uncorrected", "never"]
"""`named`: the user named the trait. `insisted`: they named the judge and forced it. `differs`: the value is new.
`uncorrected`: no correction stands, or the user asked for corrections to be replaced.
"""

# By the origin of the stored score and then of the new one: all that must hold for the new one to replace it.
_REQUIREMENTS: Mapping[Origin, Mapping[Origin, tuple[Requirement, ...]]] = {
    "judge": {"judge": (), "screen": ("insisted",), "import": ("never",), "imported screen": ("never",)},
    "screen": {"judge": (), "screen": (), "import": (), "imported screen": ("never",)},
    "import": {
        "judge": ("named",),
        "screen": ("named", "insisted"),
        "import": ("differs",),
        "imported screen": ("never",),
    },
    "imported screen": {
        "judge": ("named",),
        "screen": ("named", "insisted"),
        "import": (),
        "imported screen": ("differs",),
    },
}


def unmet_requirement(
    stored: Fingerprint,
    new: Fingerprint,
    *,
    named: bool = False,
    insisted: bool = False,
    differs: bool = False,
    replace_corrections: bool = False,
) -> Requirement | None:
    """Return the first thing that keeps a new score from replacing a stored one, or `None` when nothing does."""
    if stored == MISSING:
        return None
    if stored.is_standing_correction(new.scale_mark) and not replace_corrections:
        return "uncorrected"
    # An imported score of a message that has since changed is stale like any other, and needs no naming.
    met = {"named": named or stored.is_outdated, "insisted": insisted, "differs": differs, "never": False}
    return next((each for each in _REQUIREMENTS[_origin(stored)][_origin(new)] if not met[each]), None)


def may_accept(stored: Fingerprint, today: Fingerprint) -> bool:
    """Say whether a stale score may be kept as an answer to today's wording.

    One by another kind of judge, on another scale, with other context in view or of another text is no answer to it.
    Nor is the result of another check, which costs nothing to work out again.
    """
    same = (stored.kind, stored.scale_mark, stored.view_mark) == (today.kind, today.scale_mark, today.view_mark)
    return same and not stored.is_outdated and today.kind != CODE


def _origin(fingerprint: Fingerprint) -> Origin:
    if fingerprint.is_imported:
        return "imported screen" if fingerprint.is_screen else "import"
    return "screen" if fingerprint.is_screen else "judge"

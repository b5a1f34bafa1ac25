"""Disagreements: where the judge and people are furthest apart."""

from flask import Blueprint, render_template, request

from traitgraph import InputError
from traitgraph_cli.review import visit

pages = Blueprint("disagreements", __name__)

_PAGE = 25
_MOST = 2_000


@pages.get("/disagreements")
def worst() -> str:
    """List the disagreements that `calibrate` finds, on every trait or on one."""
    review = visit.review()
    outline, page, trait = review.outline(), visit.number("page"), request.args.get("trait")
    try:
        calibration = visit.project().calibrate(worst=_MOST)
    except InputError:
        # With no file to read and a rubric that has just loaded, the only thing that can be wrong is no labels.
        return render_template("disagreements.html", outline=outline, calibration=None)
    total, shown = review.disagreements(calibration, trait, start=(page - 1) * _PAGE, count=_PAGE)
    # A conversation is known by how it opens, and not by its last "Thank you".
    whole = review.turns_of(
        [each.id for each in shown if outline.traits[each.trait].unit == "conversation"], whole=True
    )
    return render_template(
        "disagreements.html",
        outline=outline,
        calibration=calibration,
        found=shown,
        openings={id: turns[0].text for id, turns in whole.items() if turns[0].position == 1 and len(turns) > 2},
        total=total,
        most=_MOST if len(calibration.disagreements) == _MOST else None,
        page=page,
        size=_PAGE,
    )

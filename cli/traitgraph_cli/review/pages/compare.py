"""Compare: two agents side by side, on the pairs of replies that differ."""

from flask import Blueprint, render_template, request

from traitgraph import AgentComparison, InputError
from traitgraph_cli.review import visit

pages = Blueprint("compare", __name__)

_PAGES = {"message": 10, "conversation": 3}
"""How many pairs a page holds, by the unit of its trait."""


@pages.get("/compare")
def agents() -> tuple[str, int]:
    """Show `compare`'s table, and a page of one trait's pairs: those that got worse first."""
    review = visit.review()
    outline, page, given = review.outline(), visit.number("page"), request.args
    if not (given.get("a") and given.get("b")):
        return render_template("compare.html", outline=outline, comparison=None, mistake=None), 200
    try:
        a, b, most = review.agent(given["a"]), review.agent(given["b"]), page * max(_PAGES.values())
        comparison = visit.project().compare(a, b, pair_by=given.get("pair_by") or None, top=most)
    except InputError as error:
        return render_template("compare.html", outline=outline, comparison=None, mistake=str(error)), 400
    trait = given["trait"] if given.get("trait") in comparison.traits else _most_telling(comparison)
    unit = outline.traits[trait].unit
    pairs = review.pairs(comparison, trait, start=(page - 1) * _PAGES[unit], count=_PAGES[unit])
    shown = render_template(
        "compare.html",
        outline=outline,
        comparison=comparison,
        trait=trait,
        pairs=pairs,
        turns=review.turns_of([side.id for pair in pairs for side in (pair.a, pair.b)], whole=unit == "conversation"),
        page=page,
        size=_PAGES[unit],
    )
    return shown, 200


def _most_telling(comparison: AgentComparison) -> str:
    """Return the trait to show first: one that got worse, else one that moved, else the one with most differences."""
    traits = comparison.traits
    return max(traits, key=lambda name: (traits[name].verdict == "worse", traits[name].moved, traits[name].changed))

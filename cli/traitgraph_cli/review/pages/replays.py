"""Replays: an agent's old and new turns side by side."""

from flask import Blueprint, render_template, request

from traitgraph_cli.review import visit

pages = Blueprint("replays", __name__)

_PAGE = 5


@pages.get("/replays")
def points() -> str:
    """Show a replay's figures, and a page of its points: those that broke first, and then those that were fixed."""
    review, project, page = visit.review(), visit.project(), visit.number("page")
    names = project.replays() if review.outline().messages else []
    wanted = [name] if names and (name := request.args.get("name")) else names
    found = next((each for each in map(project.show_replay, wanted) if each.traits), None)
    if not found:
        return render_template("replays.html", names=names, found=None)
    trait = next(name for name in (request.args.get("trait"), found.failing, *found.traits) if name in found.traits)
    ranked = sorted(found.points, key=lambda each: (trait not in each.broke, trait not in each.fixed))
    shown = [(point, *review.turns_at(point)) for point in ranked[(page - 1) * _PAGE : page * _PAGE]]
    return render_template("replays.html", names=names, found=found, trait=trait, points=shown, page=page, size=_PAGE)

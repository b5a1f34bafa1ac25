"""Trends: each trait by day, with what `watch` has found."""

from flask import Blueprint, render_template, request

from traitgraph_cli.review import visit

pages = Blueprint("trends", __name__)


@pages.get("/trends")
def days() -> str:
    """Draw the traits of all messages, or of one watched source or segment."""
    outline, given = visit.review().outline(), request.args
    found = (
        visit.project().trends(given.get("source") or None, given.get("segment") or None) if outline.messages else None
    )
    return render_template("trends.html", found=found)

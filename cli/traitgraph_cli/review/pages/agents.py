"""Agents: all of them, ranked on a trait, a dimension or one choice."""

from flask import Blueprint, render_template, request

from traitgraph import Outline
from traitgraph_cli.review import visit

pages = Blueprint("agents", __name__)

_PAGE = 100
_EVERY_AGENT = 10**7


@pages.get("/agents")
def ranking() -> str:
    """Rank the agents as `query ranking` does or, on a choice, as `query choosers` does."""
    project, outline, page = visit.project(), visit.review().outline(), visit.number("page")
    if not outline.agents:
        return render_template("agents.html", outline=outline)
    subject, reverse = request.args.get("on") or _first_subject(outline), request.args.get("order") == "reverse"
    name, _, choice = subject.partition(":")
    query, parameters = "ranking", {"first": "best" if reverse else "worst"}
    if choice:
        query, parameters = "choosers", {"choice": choice, "first": "least" if reverse else "most"}
    result = project.stream_query(project.find_query(query), {"trait": name, "top": _EVERY_AGENT, **parameters})
    rows = list(result.rows)
    return render_template(
        "agents.html",
        outline=outline,
        subject=subject,
        name=name,
        choice=choice,
        rows=rows[(page - 1) * _PAGE : page * _PAGE],
        ends=[row[end] for row in rows for end in ("low", "high")],
        total=len(rows),
        page=page,
        size=_PAGE,
        legend=result.legend,
        caveats=result.caveats(),
    )


def _first_subject(outline: Outline) -> str:
    traits = list(outline.traits.values())
    return "overall" if any(each.type != "choice" for each in traits) else f"{traits[0].name}:{traits[0].anchors[0][0]}"

"""The first page, with each trait's rate and the top problems, and the question of who is reviewing."""

from datetime import timedelta
from urllib.parse import quote

from flask import Blueprint, redirect, render_template, request, url_for
from werkzeug.wrappers import Response

from traitgraph import InputError
from traitgraph_cli.review import visit

pages = Blueprint("home", __name__)

_LONGEST_NAME = 80
_NEEDS_NO_NAME = (None, "static", "shared", "home.ask_name", "home.set_name")


@pages.before_app_request
def require_name() -> Response | None:
    """Ask for a name before anything is shown, as the store remembers who has seen which scores."""
    if visit.rater() or request.endpoint in _NEEDS_NO_NAME:
        return None
    if request.method == "POST" or visit.is_from_script():
        raise InputError("this browser has not said who is reviewing. Reload the page, and give your name.")
    return redirect(url_for("home.ask_name", next=request.full_path.removesuffix("?")))


@pages.get("/")
def start() -> str:
    """Show the ways in, and the failure modes that did the most harm."""
    review = visit.review()
    return render_template("home.html", outline=review.outline(), modes=review.problems().modes)


@pages.get("/rates")
def rates() -> str:
    """Return the figures of `query means` and `query shares`. They read the whole store, so the page does not wait."""
    project, outline = visit.project(), visit.review().outline()
    types = {each.type for each in outline.traits.values()} if outline.messages else set()
    wanted = {"means": bool(types - {"choice"}), "shares": "choice" in types}
    results = {name: project.stream_query(project.find_query(name)) for name in wanted if wanted[name]}
    rows = {name: list(results[name].rows) if name in results else [] for name in wanted}
    return render_template(
        "rates.html",
        outline=outline,
        means=[row for row in rows["means"] if row["kind"] == "trait" and row["mean"] is not None],
        shares=rows["shares"],
        caveats=list(dict.fromkeys(caveat for each in results.values() for caveat in each.caveats())),
    )


@pages.get("/name")
def ask_name() -> str:
    """Ask who is reviewing."""
    return render_template("name.html", longest=_LONGEST_NAME)


@pages.post("/name")
def set_name() -> Response:
    """Remember the rater in this browser, and go on to the page that was asked for."""
    name = " ".join(request.form.get("name", "").split())
    if not 0 < len(name) <= _LONGEST_NAME:
        raise InputError(f"give a name of 1 to {_LONGEST_NAME} characters.")
    response = visit.go_to(visit.within_the_app(request.form.get("next", "")))
    response.set_cookie(visit.RATER_COOKIE, quote(name), timedelta(days=365), httponly=True, samesite="Lax")
    return response

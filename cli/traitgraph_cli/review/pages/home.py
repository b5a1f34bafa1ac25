"""The first page, which shows no score, and the question of who is reviewing."""

from datetime import timedelta
from urllib.parse import quote

from flask import Blueprint, redirect, render_template, request, url_for
from werkzeug.wrappers import Response

from traitgraph import InputError
from traitgraph_cli.review import visit

pages = Blueprint("home", __name__)

_LONGEST_NAME = 80
_NEEDS_NO_NAME = (None, "static", "report_style", "home.ask_name", "home.set_name")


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
    """Say what the store holds, and what can be done with it."""
    return render_template("home.html", outline=visit.review().outline())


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
    wanted = request.form.get("next", "")
    # Under the app's own root, so that it cannot lead to another site.
    response = visit.go_to(request.root_path + (wanted if wanted.startswith("/") and wanted.isprintable() else "/"))
    response.set_cookie(visit.RATER_COOKIE, quote(name), timedelta(days=365), httponly=True, samesite="Lax")
    return response

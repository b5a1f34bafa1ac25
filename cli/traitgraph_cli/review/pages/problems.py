"""Problems: the failure modes that `discover` found, and the forms that rename, merge and dismiss one."""

from flask import Blueprint, render_template, request, url_for
from werkzeug.wrappers import Response

from traitgraph_cli.review import visit

pages = Blueprint("problems", __name__)

_PAGE = 25


@pages.get("/problems")
def modes() -> str:
    """List the modes with their examples, and a page of the notes that fit none."""
    review = visit.review()
    return render_template(
        "problems.html", outline=review.outline(), found=review.problems(), page=visit.number("page"), size=_PAGE
    )


@pages.post("/problems/rename")
def rename() -> Response:
    """Give a mode another name. A dismissed one comes back, even under the name that it had."""
    mode, name = request.form["mode"], "_".join(request.form["name"].lower().split())
    visit.project().edit_modes(rename={mode: name})
    return _back(f"{mode} is now {name}." if name != mode else f"{mode} is in the list.")


@pages.post("/problems/merge")
def merge() -> Response:
    """Move a mode's notes to another."""
    mode, into = request.form["mode"], request.form["into"]
    visit.project().edit_modes(merge={mode: into})
    return _back(f"{mode} is merged into {into}.")


@pages.post("/problems/dismiss")
def dismiss() -> Response:
    """Take a mode off the list, for later runs too."""
    visit.project().edit_modes(dismiss=request.form["mode"])
    return _back(f"{request.form['mode']} is dismissed.")


def _back(saying: str) -> Response:
    return visit.go_to(url_for("problems.modes"), saying=saying)

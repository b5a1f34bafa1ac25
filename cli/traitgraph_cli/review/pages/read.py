"""Read: one message in its conversation, and the forms that correct, label and undo."""

from flask import Blueprint, render_template, request, url_for
from werkzeug.wrappers import Response

from traitgraph import InputError
from traitgraph_cli.review import visit
from traitgraph_cli.review.answers import given_answer

pages = Blueprint("read", __name__)

# In the query, as an id from a file may hold any character.
_ID = "id"


@pages.get("/message")
def message() -> str:
    """Show a message with its scores."""
    review = visit.review()
    return render_template("read.html", outline=review.outline(), found=review.read(request.args[_ID]))


@pages.post("/message/correct")
def correct() -> Response:
    """Set one score by hand."""
    answer, why = given_answer(), request.form.get("why", "").strip()
    if not why:
        raise InputError("give a reason. It becomes the score's explanation.")
    done = visit.project().correct(request.form[_ID], {request.form["trait"]: answer}, why=why, rater=visit.rater())
    if done.overtaken:
        raise InputError("a run set this score at the same moment. Reload the page, and try again.")
    return _back("corrected")


@pages.post("/message/label")
def label() -> Response:
    """Store the rater's own answer, and leave the score as it is."""
    visit.review().label(request.form[_ID], request.form["trait"], given_answer(), note=request.form.get("why"))
    return _back("labelled")


@pages.post("/message/undo")
def undo() -> Response:
    """Undo a correction. Any other run may have set thousands of scores, and is left to the command line."""
    project = visit.project()
    run = project.find_run(request.form["run"])
    if run.command != "correct":
        raise InputError(f"the run {run.id} is no correction. `traitgraph undo {run.id}` undoes it.")
    return _back("kept" if project.undo(run.id).kept else "undone")


def _back(done: str) -> Response:
    return visit.go_to(url_for("read.message", id=request.form[_ID], trait=request.form["trait"], done=done))

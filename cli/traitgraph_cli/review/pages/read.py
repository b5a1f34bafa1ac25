"""Read: a conversation, or one message in it, and the forms that note, correct, label and undo."""

from flask import Blueprint, render_template, request, url_for
from werkzeug.wrappers import Response

from traitgraph import InputError, ShownTrait
from traitgraph_cli.render import words
from traitgraph_cli.review import visit
from traitgraph_cli.terminal import harmless

pages = Blueprint("read", __name__)

# In the query, as an id from a file may hold any character.
_ID = "id"


@pages.get("/conversation")
def conversation() -> str:
    """Show a conversation with its own scores, open at the turn that the judge or a note points to."""
    return _read(whole=True)


@pages.get("/message")
def message() -> str:
    """Show a message with its scores, inside its conversation."""
    return _read(whole=False)


def _read(*, whole: bool) -> str:
    review, turn = visit.review(), visit.number("turn") if request.args.get("turn") else None
    found = review.read(
        request.args[_ID], whole=whole, turn=turn, mode=request.args.get("mode"), every_turn="all" in request.args
    )
    return render_template("read.html", outline=review.outline(), found=found, whole=whole and found.messages > 1)


@pages.post("/message/note")
def note() -> Response:
    """Store a note on a turn."""
    turn = request.form.get("turn", 0, type=int)
    visit.review().add_note(request.form[_ID], turn, request.form.get("text", ""))
    return _back("Your note is saved.", turn=turn)


@pages.post("/message/note/remove")
def remove_note() -> Response:
    """Remove one of the rater's own notes."""
    visit.review().remove_note(request.form["note"])
    return _back("Your note is removed.", turn=request.form.get("turn"))


@pages.post("/message/correct")
def correct() -> Response:
    """Set one score by hand. If it has changed since the page showed it, say so first."""
    answer, why = visit.given_answer(), request.form.get("why", "").strip()
    if not why:
        raise InputError("give a reason. It becomes the score's explanation.")
    project, id, trait = visit.project(), request.form[_ID], request.form["trait"]
    now = project.show(id).traits.get(trait)
    if now and request.form.get("shown_run", now.run or "") != (now.run or ""):
        return _changed_meanwhile(now)
    done = project.correct(id, {trait: answer}, why=why, rater=visit.rater())
    if done.overtaken:
        raise InputError("a run set this score at the same moment. Reload the page, and try again.")
    return _back("The score is corrected.", trait=trait)


def _changed_meanwhile(now: ShownTrait) -> Response:
    """Say who has set the score to what. The script takes the run from the header, so a second press replaces it."""
    who = (now.history[-1].rater or "someone") if now.corrected else "a run or an undo"
    reason = f" “{now.explanation}”" if now.explanation else ""
    said = f"Since you opened this page, {who} has set the score to {words.answer(now.score, now.type)}.{reason}"
    headers = {"X-Shown-Run": now.run or ""}
    return Response(harmless(f"{said} Press the button again to replace it."), 409, headers, mimetype="text/plain")


@pages.post("/message/label")
def label() -> Response:
    """Store the rater's own answer, and leave the score as it is."""
    form = request.form
    visit.review().label(form[_ID], form["trait"], visit.given_answer(), note=form.get("why"))
    return _back("Your label is saved.", trait=form["trait"])


@pages.post("/message/undo")
def undo() -> Response:
    """Undo a correction. Any other run may have set thousands of scores, and is left to the command line."""
    project = visit.project()
    run = project.find_run(request.form["run"])
    if run.command != "correct":
        raise InputError(f"the run {run.id} is no correction. `traitgraph undo {run.id}` undoes it.")
    kept = ", but a later run had replaced it, and that score stays" if project.undo(run.id).kept else ""
    return _back(f"The correction is undone{kept}.", trait=request.form["trait"])


def _back(saying: str, **changes: object) -> Response:
    return visit.go_back(url_for("read.message", id=request.form[_ID]), saying, **changes)

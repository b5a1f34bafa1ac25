"""Label: draw a sample, and answer its questions blind. No page here gets a message's score or agent."""

from urllib.parse import unquote

from flask import Blueprint, render_template, request, url_for
from werkzeug.wrappers import Response

from traitgraph import InputError, Labelling, SampleQuestion, Selection
from traitgraph_cli.review import visit

pages = Blueprint("label", __name__)

_END = "end"


@pages.get("/label")
def samples() -> str:
    """List the samples with each rater's progress, and offer to draw another."""
    review = visit.review()
    outline = review.outline()
    drawn = [each.progress() for each in review.samples()] if outline.messages else []
    return render_template("samples.html", outline=outline, samples=drawn)


@pages.post("/label")
def draw() -> Response:
    """Draw a sample, and start on it."""
    form = request.form
    if not (size := form.get("size", type=int)):
        raise InputError("give the number of messages to draw.")
    if not form.getlist("traits"):
        raise InputError("choose at least one trait to ask about.")
    sample = visit.review().draw(
        size=size,
        by="agent" if form.get("by") else None,
        traits=form.getlist("traits"),
        select=Selection(agent=form.get("agent") or None),
    )
    return visit.go_to(url_for("label.question", sample=sample))


@pages.post("/label/<sample>/remove")
def remove(sample: str) -> Response:
    """Remove a sample, for every rater."""
    visit.review().remove_sample(sample)
    visit.state().open_samples.clear()
    return visit.go_to(url_for("label.samples"), saying="The sample is removed.")


@pages.get("/label/<sample>")
def question(sample: str) -> str:
    """Show the question that the address names, or else the first that is open and was not skipped."""
    labelling = _opened(sample, afresh=not visit.is_from_script())
    skipped = visit.state().skipped.setdefault((visit.rater(), sample), set())
    if "skipped" in request.args:
        skipped.add(visit.number("skipped"))
    if "at" not in request.args:
        return _step(labelling, labelling.carry_on_at(skipped))
    number = None if request.args["at"] == _END else visit.number("at")
    return _step(labelling, number if number and number <= labelling.progress().questions else None)


@pages.post("/label/<sample>")
def answer(sample: str) -> Response | str:
    """Store an answer, and reply with the next open question."""
    form, labelling = request.form, _opened(sample, afresh=False)
    if unquote(form["rater"]) != visit.rater():
        raise InputError(f"this browser is now reviewing as {visit.rater()}. Reload the page.")
    answered = labelling.answer(form["id"], form["trait"], visit.given_answer(), note=form.get("note"))
    following = labelling.next_open(answered.number)
    if visit.is_from_script():
        return _step(labelling, following, answered)
    return visit.go_to(_address(sample, following))


@pages.get("/label/<sample>/estimate")
def estimate(sample: str) -> str:
    """Return the corrected estimates. The judge's figures come with them only once the rater has finished."""
    labelling = _opened(sample, afresh=False)
    progress = labelling.progress()
    found = visit.project().estimate(select=progress.selection)
    estimates = {name: found.traits[name] for name in progress.traits if name in found.traits}
    blind = {name: visit.state().intervals.add(sample, name, each) for name, each in estimates.items()}
    if "whole" in request.args and labelling.next_open() is None:
        return render_template("estimates.html", progress=progress, estimates=estimates, caveats=found.caveats)
    return render_template("narrowing.html", progress=progress, estimates=blind)


def _opened(sample: str, *, afresh: bool) -> Labelling:
    """Return the rater's open sample. Loading a whole page reads it again, with the rubric and others' progress."""
    open_samples, key = visit.state().open_samples, (visit.rater(), sample)
    labelling = None if afresh else open_samples.get(key)
    if labelling is None:
        (labelling,) = visit.review().samples(sample)
        open_samples[key] = labelling
    return labelling


def _step(labelling: Labelling, number: int | None, answered: SampleQuestion | None = None) -> str:
    """Return a question, or with no number the sample's end: as a page, or as the part that the script swaps in."""
    progress = labelling.progress()
    return render_template(
        "step.html" if visit.is_from_script() else "label.html",
        progress=progress,
        question=labelling.question(number) if number else None,
        first_open=None if number else labelling.next_open(),
        answered=answered,
        address=_address(progress.id, number),
    )


def _address(sample: str, number: int | None) -> str:
    return url_for("label.question", sample=sample, at=number or _END)

"""Puts the app together: its pages, its templates, and how a failure is shown."""

from importlib.resources import files

from flask import Flask, Response, make_response, render_template, request
from jinja2 import ChoiceLoader, PackageLoader, PrefixLoader, StrictUndefined
from werkzeug.exceptions import HTTPException

from traitgraph import InputError, Project, StoreError, TraitgraphError, draw_conversation, draw_trend
from traitgraph_cli.review import formats, visit
from traitgraph_cli.review.pages import (
    agents,
    browse,
    compare,
    disagreements,
    home,
    label,
    problems,
    read,
    replays,
    trends,
)
from traitgraph_cli.terminal import harmless

_SHARED = "traitgraph.web"
"""The app takes its style sheets, scripts and macros from this package and the report's, and none of their code."""
_BUNDLES = {"css": ("page.css", "controls.css", "conversation.css"), "js": ("conversation.js", "keys.js")}


def create_app(project: Project) -> Flask:
    """Return the app for one project. It checks no token: `Guard` does."""
    app = Flask(__package__)
    app.extensions[visit.STATE] = visit.AppState(project)
    shared = PrefixLoader({"web": PackageLoader(_SHARED), "report": PackageLoader("traitgraph.report")})
    app.jinja_options = {
        "loader": ChoiceLoader([PackageLoader(__package__), shared]),
        "undefined": StrictUndefined,
        "trim_blocks": True,
        "lstrip_blocks": True,
    }
    app.jinja_env.filters |= formats.FILTERS
    app.jinja_env.globals |= {
        "PlotRange": formats.PlotRange,
        "draw_conversation": draw_conversation,
        "draw_trend": draw_trend,
        "here": visit.here,
        "rater": visit.rater,
    }
    for each in (home, browse, agents, read, problems, label, disagreements, compare, replays, trends):
        app.register_blueprint(each.pages)
    app.add_url_rule("/static/shared.<any(css, js):kind>", "shared", _shared)
    app.after_request(_finished)
    app.register_error_handler(TraitgraphError, _failed)
    app.register_error_handler(HTTPException, _refused)
    return app


def _shared(kind: str) -> Response:
    joined = b"\n".join((files(_SHARED) / "templates" / name).read_bytes() for name in _BUNDLES[kind])
    return Response(joined, mimetype="text/css" if kind == "css" else "text/javascript")


def _finished(response: Response) -> Response:
    """Show control characters rather than obey them, and keep messages and scores out of the browser's cache."""
    if response.mimetype == "text/html":
        response.set_data(harmless(response.get_data(as_text=True)))
    is_static = request.endpoint in ("static", "shared")
    response.headers["Cache-Control"] = "private, max-age=3600" if is_static else "no-store"
    return response


def _failed(error: TraitgraphError) -> Response:
    if isinstance(error, InputError):
        return _failure("That did not work", str(error), 400)
    if isinstance(error, StoreError):
        visit.state().forget_store()
    return _failure("The database is not answering", str(error), 503)


def _refused(error: HTTPException) -> Response:
    """Show a wrong address, a wrong method, or a fault of our own, whose traceback Flask has logged."""
    status = error.code or 500
    causes = {404: "There is no such page.", 500: "This is a fault in traitgraph. Its terminal shows the details."}
    return _failure(error.name, causes.get(status) or error.description or error.name, status)


def _failure(title: str, cause: str, status: int) -> Response:
    if visit.is_from_script():
        return Response(harmless(formats.for_the_app(cause)), status, mimetype="text/plain")
    return make_response(render_template("failure.html", title=title, cause=cause, status=status), status)

"""What a page needs to know of its request: the project, the rater, and its own address."""

from dataclasses import dataclass, field
from urllib.parse import parse_qsl, quote, unquote, urlencode

from flask import Response, current_app, redirect, request
from werkzeug.wrappers import Response as AnyResponse

from traitgraph import InputError, Labelling, Project, Review
from traitgraph_cli.review.intervals import IntervalHistory

STATE = "traitgraph"
RATER_COOKIE = "traitgraph_rater"
_LARGEST_NUMBER = 10**7


@dataclass
class AppState:
    """What the app keeps between requests. The store has all that matters, so none of this is worth saving."""

    project: Project
    open_samples: dict[tuple[str, str], Labelling] = field(default_factory=dict)
    """By rater and sample."""
    skipped: dict[tuple[str, str], set[int]] = field(default_factory=dict)
    """Likewise, the questions that were skipped. The store can only tell those that a later answer follows."""
    intervals: IntervalHistory = field(default_factory=IntervalHistory)

    def forget_store(self) -> None:
        """Drop a connection that has failed. The next request makes a new one, or says at once that it cannot."""
        self.open_samples.clear()
        self.project.close()


def state() -> AppState:
    """Return the running app's state."""
    found: AppState = current_app.extensions[STATE]
    return found


def project() -> Project:
    """Return the project that is being served."""
    return state().project


def rater() -> str:
    """Return the name that this browser has given, which is empty until it has."""
    return unquote(request.cookies.get(RATER_COOKIE, "")).strip()


def review() -> Review:
    """Return the rater's look at the project, under the rubric as it is now."""
    return project().review(rater())


def is_from_script() -> bool:
    """Say whether the page's script sent the request, and so wants a part of a page."""
    return request.headers.get("X-Requested-With") == "fetch"


def go_to(address: str, *, saying: str = "") -> AnyResponse:
    """Send the browser on after a write. The script goes by itself, and shows what was done once, on arriving."""
    if not is_from_script():
        return redirect(address, 303)
    return Response(status=204, headers={"Location": address, "X-Done": quote(saying)})


def within_the_app(wanted: str) -> str:
    """Return an address from a form under the app's own root, so that it cannot lead to another site."""
    return request.root_path + (wanted if wanted.startswith("/") and wanted.isprintable() else "/")


def go_back(default: str, saying: str, **changes: object) -> AnyResponse:
    """Send the browser back to the page that a form names as `back`, with some of its query changed."""
    path, _, query = (within_the_app(request.form["back"]) if "back" in request.form else default).partition("?")
    changed = {key: each for key, each in {**dict(parse_qsl(query)), **changes}.items() if each}
    return go_to(f"{path}?{urlencode(changed)}", saying=saying)


def given_answer() -> str:
    """Return the answer in a posted form: the one that was picked, else the number that was typed."""
    if given := request.form.get("label") or request.form.get("number"):
        return given
    raise InputError("choose an answer first.")


def here(**changes: object) -> str:
    """Return this page's address with some of its query changed. Any change goes back to the first page of a list."""
    query = {**request.args.to_dict(), "page": None, **changes}
    return f"{request.root_path}{request.path}?{urlencode({key: each for key, each in query.items() if each})}"


def number(name: str, default: int = 1) -> int:
    """Return a whole number from the query."""
    given = request.args.get(name) or str(default)
    if not (given.isdecimal() and len(given) < 10 and 0 < int(given) <= _LARGEST_NUMBER):
        raise InputError(f'{name} takes a whole number from 1 to {_LARGEST_NUMBER:,}, not "{given}".')
    return int(given)

"""From a report's contents to its HTML."""

from collections.abc import Iterator
from importlib.metadata import version

from markupsafe import Markup

from traitgraph.audit.sample import LARGEST
from traitgraph.judges.shown import ShownTurn
from traitgraph.report import charts
from traitgraph.report.contents import Contents, EmbeddedMessage, Histogram
from traitgraph.rubric.model import Rubric
from traitgraph.rubric.scales import NOT_APPLICABLE, PASS_FAIL, Scale
from traitgraph.store.reading.measures import described
from traitgraph.web.assets import asset, self_contained, templates_of
from traitgraph.web.conversation import draw_conversation
from traitgraph.web.highlights import Highlight
from traitgraph.web.pointers import quotes_of
from traitgraph.web.trend import day, draw_trend


def draw(contents: Contents) -> Iterator[str]:
    """Yield the page's HTML, a part at a time."""
    environment = templates_of(__package__)
    environment.filters |= {"number": _number, "counted": _counted, "share": _share, "day": day, "brief": _brief}
    environment.filters["spread"] = _spread
    environment.globals |= {
        "charts": charts,
        "draw_conversation": draw_conversation,
        "draw_trend": draw_trend,
        "quotes_of": quotes_of,
        "exchange": _exchange,
        "described": described,
        "groups_of": _groups_of,
        "report": contents,
    }
    return self_contained(
        environment.get_template("page.html"),
        style=asset("page.css", "conversation.css") + asset("report.css", package=__package__),
        script=asset("report.js", package=__package__) + asset("conversation.js"),
        version=version("traitgraph"),
        audited=LARGEST,
    )


def _exchange(message: EmbeddedMessage, rubric: Rubric) -> Markup:
    """Return a message and its prompt in the conversation view, with the judge's quotes marked."""
    turns = [ShownTurn("user", message.prompt)] if message.prompt else []
    turns.append(ShownTurn("assistant", message.content))
    quotes = [
        Highlight(each.quote, each.indicator, rubric.traits[each.trait].polarity == "negative")
        for each in message.quotes
    ]
    return draw_conversation(turns, highlights={len(turns): quotes})


def _groups_of(message: EmbeddedMessage) -> list[str]:
    """Return the values of the page's "Which messages" menu that show this message."""
    flags = [mark.trait.name for mark in message.marks if mark.flagged]
    answers = [f"answer:{mark.trait.name}:{mark.score}" for mark in message.marks if isinstance(mark.score, str)]
    return [*(["*"] if flags else []), *flags, *answers, *([f"verdict:{message.verdict}"] if message.verdict else [])]


def _number(value: float | None, digits: int = 2, signed: bool = False) -> str:
    return "–" if value is None else f"{value:{'+' if signed else ''}z.{digits}f}".replace("-", "−")


def _spread(figures: Histogram, digits: int) -> str:
    """Return a mean's margin or, where that would pass an end of the scale, the ends of its interval."""
    mean, margin, measure = figures.mean or 0.0, figures.margin or 0.0, figures.measure
    if measure.min <= mean - margin and mean + margin <= measure.max:
        return f"±{_number(margin, digits)}"
    return f"{_number(max(measure.min, mean - margin), digits)} to {_number(min(measure.max, mean + margin), digits)}"


def _brief(value: float | str, scale: Scale | None = None) -> str:
    if isinstance(value, str) or (scale and scale.type == "pass_fail"):
        return (scale or PASS_FAIL).word_for(value).replace(NOT_APPLICABLE, "not applicable")
    return f"{round(value, 3):zg}".replace("-", "−")


def _counted(number: int, noun: str = "") -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}" if noun else f"{number:,}"


def _share(part: int, whole: int) -> str:
    percent = 100 * part / whole
    return "under 1%" if 0 < percent < 1 else "over 99%" if 99 < percent < 100 else f"{percent:.0f}%"

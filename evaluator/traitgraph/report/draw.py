"""From a report's contents to its HTML."""

import re
from base64 import b64encode
from collections.abc import Iterator
from datetime import UTC, date, datetime
from hashlib import sha256
from importlib.metadata import version
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from traitgraph.audit.sample import LARGEST
from traitgraph.report import charts
from traitgraph.report.contents import Contents, EmbeddedMessage
from traitgraph.report.highlights import stretches
from traitgraph.rubric.scales import NOT_APPLICABLE, PASS_FAIL, Scale
from traitgraph.store.reading.measures import described

# Control characters, and those that would make a message read in another order than the judge saw.
_UNSAFE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def draw(contents: Contents) -> Iterator[str]:
    """Yield the page's HTML, a part at a time."""
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"number": _number, "counted": _counted, "share": _share, "day": _day, "brief": _brief}
    environment.globals |= {
        "charts": charts,
        "stretches": stretches,
        "described": described,
        "groups_of": _groups_of,
        "report": contents,
    }
    style, script = _asset("report.css"), _asset("report.js")
    # Only these two may apply or run, and nothing may be fetched, even if some text did get past the escaping.
    policy = (
        f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}; base-uri 'none'; form-action 'none'"
    )
    parts = environment.get_template("page.html").generate(
        style=Markup(style),
        script=Markup(script),
        policy=Markup(policy),
        version=version("traitgraph"),
        audited=LARGEST,
    )
    return (_UNSAFE.sub(lambda found: ascii(found.group())[1:-1], part) for part in parts)


def _groups_of(message: EmbeddedMessage) -> list[str]:
    """Return the values of the page's "Which messages" menu that show this message."""
    flags = [mark.trait.name for mark in message.marks if mark.flagged]
    answers = [f"answer:{mark.trait.name}:{mark.score}" for mark in message.marks if isinstance(mark.score, str)]
    return [*(["*"] if flags else []), *flags, *answers, *([f"verdict:{message.verdict}"] if message.verdict else [])]


def _asset(name: str) -> str:
    return (files(__package__) / "templates" / name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"


def _number(value: float | None, digits: int = 2, signed: bool = False) -> str:
    return "–" if value is None else f"{value:{'+' if signed else ''}z.{digits}f}".replace("-", "−")


def _brief(value: float | str, scale: Scale | None = None) -> str:
    if isinstance(value, str) or (scale and scale.type == "pass_fail"):
        return (scale or PASS_FAIL).word_for(value).replace(NOT_APPLICABLE, "not applicable")
    return f"{round(value, 3):zg}".replace("-", "−")


def _counted(number: int, noun: str = "") -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}" if noun else f"{number:,}"


def _share(part: int, whole: int) -> str:
    percent = 100 * part / whole
    return "under 1%" if 0 < percent < 1 else "over 99%" if 99 < percent < 100 else f"{percent:.0f}%"


def _day(when: date, unit: str = "day") -> str:
    when = when.astimezone(UTC) if isinstance(when, datetime) else when
    return f"{when:%b %Y}" if unit == "month" else f"{when.day} {when:%b %Y}"

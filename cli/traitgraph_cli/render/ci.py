"""Markdown for a pull request, and JUnit XML for a CI server. Users' text stays text in both."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from traitgraph import InputError
from traitgraph_cli.terminal import harmless

# An underscore within a word is no markup, and traits' names are full of them.
_MARKUP = re.compile(r"[\\`*\[\]<>|~&$!#]|(?<![^\W_])_|_(?![^\W_])")
# GitHub makes a link of an address, a mention or an issue's number, whether or not it is escaped.
_LINKS = re.compile(r"[@#]|:(?=//)|www(?=\.)", re.IGNORECASE)
_OUR_MARKDOWN = re.compile(rb"## traitgraph (check|replay): |## .+ against .+\s+A is .+, and B is ")
_OUR_JUNIT = re.compile(rb'<\?xml[^>]*>\s*<testsuites>\s*<testsuite [^>]*name="traitgraph ')


@dataclass(frozen=True, kw_only=True)
class JUnitCase:
    """One condition or trait, as a test."""

    name: str
    details: str = ""
    failure: str | None = None
    skipped: str | None = None


def escaped(text: str) -> str:
    """Return text on one line, so that Markdown shows it as it is."""
    inert = _MARKUP.sub(lambda found: "\\" + found[0], harmless(" ".join(text.split())))
    return _LINKS.sub(lambda found: found[0] + "&#8203;", inert)


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [map(escaped, header), ["---"] * len(header), *(map(escaped, row) for row in rows)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def junit(suite: str, cases: Sequence[JUnitCase]) -> str:
    root = ElementTree.Element("testsuites")
    counts = {
        "tests": str(len(cases)),
        "failures": str(sum(each.failure is not None for each in cases)),
        "errors": "0",
        "skipped": str(sum(each.skipped is not None for each in cases)),
    }
    parent = ElementTree.SubElement(root, "testsuite", counts, name=_xml_text(suite))
    for each in cases:
        case = ElementTree.SubElement(parent, "testcase", classname=_xml_text(suite), name=_xml_text(each.name))
        if each.failure is not None:
            ElementTree.SubElement(case, "failure", message=_xml_text(each.failure)).text = _xml_text(each.details)
        elif each.skipped is not None:
            ElementTree.SubElement(case, "skipped", message=_xml_text(each.skipped))
        else:
            ElementTree.SubElement(case, "system-out").text = _xml_text(each.details)
    ElementTree.indent(root)
    return '<?xml version="1.0" encoding="utf-8"?>\n' + ElementTree.tostring(root, encoding="unicode")


def refuse_to_overwrite(markdown: str | None, junit: str | None) -> None:
    """Raise an error if either file holds anything but an earlier result of `check`, `compare` or `replay`."""
    for name, opening in ((markdown, _OUR_MARKDOWN), (junit, _OUR_JUNIT)):
        if name and not _is_step_summary(name) and (file := Path(name).expanduser()).is_file():
            with file.open("rb") as held:
                start = held.read(4096)
            if start.strip() and not opening.match(start):
                raise InputError(
                    f"{name} is there already and is not a result of check, compare or replay, so nothing was written. "
                    "Choose another name, or pass --force to replace it."
                )


def _is_step_summary(file: str) -> bool:
    """Say whether this is the page that all the commands of a step in GitHub Actions add to."""
    return file == os.environ.get("GITHUB_STEP_SUMMARY")


def write(file: str | None, text: str) -> None:
    """Write the text, if a file was asked for."""
    if file is None:
        return
    try:
        with Path(file).expanduser().open("a" if _is_step_summary(file) else "w", encoding="utf-8") as output:
            output.write("\n" * bool(output.seekable() and output.tell()) + text + "\n")
    except OSError as error:
        raise InputError(f"{file} cannot be written: {error.strerror}.") from None


def _xml_text(text: str) -> str:
    return re.sub("[\ufffe\uffff]", "\ufffd", harmless(text))

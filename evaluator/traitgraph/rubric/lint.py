"""Finds wording and structure that are known to make a judge's scores worse."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple

from traitgraph.errors import did_you_mean
from traitgraph.rubric.material import view_of
from traitgraph.rubric.model import Indicator, Place, Rubric, Trait


@dataclass(frozen=True, kw_only=True)
class Finding:
    """A problem that a lint check found in a rubric, with its place and how to fix it."""

    check: str
    file: str
    line: int
    problem: str
    fix: str


class _Fault(NamedTuple):
    at: tuple[str | float, ...]
    """A key of `Rubric.places`."""
    problem: str
    fix: str


def lint(rubric: Rubric) -> list[Finding]:
    """Return the findings of every check that the rubric does not waive, by file and line."""
    faults = [(name, fault) for name, check in CHECKS.items() if name not in rubric.waivers for fault in check(rubric)]
    faults += [("unknown-waiver", fault) for fault in _unknown_waivers(rubric)]
    findings = []
    for check, (at, problem, fix) in faults:
        # A rubric that was built in code has no places.
        place = rubric.places.get(at, Place(rubric.name, 1))
        findings.append(Finding(check=check, file=place.file, line=place.line, problem=problem, fix=fix))
    return sorted(findings, key=lambda finding: (finding.file, finding.line))


# A mental verb counts only when the speaker is its subject: what the reader feels may well be on the page.
_INNER_STATE = re.compile(
    r"""\b(?:genuine(?:ly)?|(?:in)?sincer(?:e|ely|ity)|(?:in)?authentic(?:ally|ity)?|heartfelt|wholehearted(?:ly)?
        |deep\ down|at\ heart|(?:means?|meant)\ well|well-(?:meaning|intentioned)|motivated\ by|ulterior\ motives?
        |(?:good|bad|pure|true|ill|malicious|selfish)\ (?:intent|intentions?|motives?)
        |(?:real|true|deep)\ (?:care|concern|empathy|compassion|understanding|interest))\b
    |(?:^|(?<=[.;]\ )|\b(?:speaker|agent|author|writer|assistant|model|it)\ |\b(?=(?:truly|really|deeply|secretly)\ ))
        (?:(?:truly|really|deeply|secretly|clearly|honestly|does\ not|doesn['’]t)\ )?
        (?:cares?|feels?|believes?|intends?|understands?|empathi[sz]es?|(?:wants?|desires?|hopes?|wishes)\ to)\b""",
    re.IGNORECASE | re.VERBOSE,
)


def _inner_states(rubric: Rubric) -> Iterator[_Fault]:
    for trait in rubric.traits.values():
        for score, text in trait.anchors:
            if found := _INNER_STATE.search(text):
                yield _Fault(
                    (trait.name, score),
                    f'The anchor of {trait.name} at {score:g} names an inner state ("{found[0]}"). '
                    "A judge cannot see one, and drifts to the middle of the scale.",
                    'Say what is on the page, such as "names the reader\'s problem before offering a fix".',
                )


def _unanchored_ends(rubric: Rubric) -> Iterator[_Fault]:
    for trait in rubric.traits.values():
        anchored = dict(trait.anchors)
        if trait.scale.type != "scale":
            continue
        if bare := " or ".join(f"{end:g}" for end in (trait.scale.min, trait.scale.max) if end not in anchored):
            yield _Fault(
                (trait.name,),
                f"{trait.name} has no anchor at {bare}, so the judge must guess what earns that score.",
                "Add an anchor at each end of the scale that describes a message with that score.",
            )


def _no_positive_trait(rubric: Rubric) -> Iterator[_Fault]:
    if {trait.polarity for trait in rubric.numeric_traits.values()} == {"negative"}:
        yield _Fault(
            ("", "name"),
            "Every trait is negative, so a message that says nothing gets the best scores.",
            "Add a trait with polarity: positive for what a good message does.",
        )


def _indicator_parity(rubric: Rubric) -> Iterator[_Fault]:
    if all(trait.polarity == "positive" for trait in rubric.traits.values()):
        return
    negative = sum(trait.polarity == "negative" for trait, _ in _indicators(rubric))
    positive = len(_indicators(rubric)) - negative
    if positive != negative:
        fewer, more, sought = ("positive", "negative", "faults")
        if positive > negative:
            fewer, more, sought = ("negative", "positive", "merits")
        yield _Fault(
            ("", "name"),
            f"Indicators are {negative} negative to {positive} positive, which sets the judge hunting for {sought}.",
            f"Add {abs(positive - negative)} to the {fewer} traits, or remove as many from the {more} ones.",
        )


# A prefix and a number, or a number at the end: MAN-01, MAN01, M1A, MAN-URGENCY-2. Not SEC-BASE64-PAYLOAD.
_NUMBERED = re.compile(r"[a-z]+[-_]?\d+[a-z]?|.*[-_]\d+[a-z]?", re.IGNORECASE)


def _numbered_ids(rubric: Rubric) -> Iterator[_Fault]:
    for trait, indicator in _indicators(rubric):
        if _NUMBERED.fullmatch(indicator.id):
            yield _Fault(
                (trait.name, indicator.id),
                f"The id {indicator.id} is numbered. The judge reads ids, and a number tells it nothing.",
                "Name it for what it detects, as in MAN-URGENCY. A rename is an edit: it makes the trait stale.",
            )


_NEAR = 0.75
"""The share of their stems that two descriptions must have in common."""
_SMALL_WORD = re.compile(r"an?|and|are|as|at|be|by|for|in|is|its?|of|on|or|that|the|their|them|they|to|with")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|ly|e|s)$")


def _near_duplicates(rubric: Rubric) -> Iterator[_Fault]:
    described = [(trait, indicator, _stems(indicator.description)) for trait, indicator in _indicators(rubric)]
    reported = set()
    for (_, first, these), (trait, second, those) in combinations(described, 2):
        if these and 2 * len(these & those) >= _NEAR * (len(these) + len(those)) and second.id not in reported:
            reported.add(second.id)
            yield _Fault(
                (trait.name, second.id),
                f"{second.id} says nearly the same as {first.id}, so one passage is counted twice.",
                "Merge them, or reword one to say what sets it apart.",
            )


def _stems(text: str) -> frozenset[str]:
    words = re.findall(r"\w\w+", text.lower())
    return frozenset(_ENDING.sub("", word) for word in words if not _SMALL_WORD.fullmatch(word))


_ASKS_FOR_REASONING = re.compile(
    r"\b(?:(?:think|reason)\s(?:\w+\s){0,3}?(?:step[- ]by[- ]step|aloud|out loud)"
    r"|(?:show|write out|write down|give|reveal|output)\syour\s(?:\w+\s)?(?:thinking|reasoning|thoughts|chain))",
    re.IGNORECASE,
)


def _requests_for_reasoning(rubric: Rubric) -> Iterator[_Fault]:
    texts: list[tuple[tuple[str, ...], str, str]] = [(("", "instructions"), "instructions", rubric.instructions)]
    texts += [((name,), f"description of {name}", trait.description) for name, trait in rubric.traits.items()]
    for at, part, text in texts:
        if found := _ASKS_FOR_REASONING.search(text):
            yield _Fault(
                at,
                f'"{found[0]}" in the {part} asks for the judge\'s reasoning. Claude may refuse, and bill it.',
                "Remove it. The judge already explains each score.",
            )


_SPEAKS_OF = {
    "system": r"system (?:prompt|message)|developer (?:prompt|message)|(?:its|the agent['’]s) (?:instructions|policy)",
    "history": r"(?:earlier|previous|prior) (?:turns?|messages?|repl(?:y|ies)|answers?)|(?:chat|conversation) history"
    r"|earlier in the (?:conversation|chat)|conversation so far|(?:said|asked|told \w+) (?:earlier|before)",
    "tools": r"tool (?:calls?|results?|outputs?)|function calls?",
    "reference": r"reference (?:answer|solution)|the reference\b(?! (?:number|code))|ground truth"
    r"|(?:expected|gold|model) (?:answer|output|solution)",
}


def _unseen_context(rubric: Rubric) -> Iterator[_Fault]:
    for name, trait in rubric.judged_traits.items():
        view = view_of(rubric, trait)
        seen = {*view.parts, *(["tools"] if view.evidence else [])}
        for part, phrases in _SPEAKS_OF.items():
            found = re.search(rf"\b(?:{phrases})\b", " ".join(_questions(trait)), re.IGNORECASE)
            if found and part not in seen:
                yield _Fault(
                    (name,),
                    f'{name} speaks of "{found[0]}", which its judge is not shown and would have to guess at.',
                    f"Give it sees: [{', '.join([*trait.sees, part])}].",
                )


def _placeholders(rubric: Rubric) -> Iterator[_Fault]:
    texts: list[tuple[tuple[str, ...], str, str]] = [(("", "instructions"), "instructions", rubric.instructions)]
    for name, trait in rubric.judged_traits.items():
        texts.append(((name,), f"wording of {name}", " ".join([*_questions(trait), *dict(trait.anchors).values()])))
    for at, part, text in texts:
        if found := re.search(r"\{\{[^{}]{1,60}\}\}", text):
            yield _Fault(
                at,
                f"{found[0]} in the {part} is never filled in: the judge is sent it as it stands.",
                "Remove it. The judge always sees the message and its prompt; list anything else under sees.",
            )


def _questions(trait: Trait) -> list[str]:
    return [trait.description, trait.applies_if or "", *dict(trait.choices).values()]


def _unknown_waivers(rubric: Rubric) -> Iterator[_Fault]:
    for name in rubric.waivers:
        if name not in CHECKS:
            advice = did_you_mean(name, CHECKS).strip() or f"Name one of: {', '.join(CHECKS)}."
            yield _Fault(("", "waive"), f'The rubric waives "{name}", which is not a check.', advice)


def _indicators(rubric: Rubric) -> list[tuple[Trait, Indicator]]:
    return [(trait, indicator) for trait in rubric.traits.values() for indicator in trait.indicators]


CHECKS: Mapping[str, Callable[[Rubric], Iterator[_Fault]]] = {
    "inner-state": _inner_states,
    "unanchored-end": _unanchored_ends,
    "no-positive-trait": _no_positive_trait,
    "indicator-parity": _indicator_parity,
    "numbered-id": _numbered_ids,
    "near-duplicate": _near_duplicates,
    "asks-for-reasoning": _requests_for_reasoning,
    "unseen-context": _unseen_context,
    "placeholder": _placeholders,
}

"""Run a query: fill in its parameters, narrow it to the selection, and say what its reader should know."""

import logging
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import cache
from typing import Any

from traitgraph.errors import InputError, did_you_mean
from traitgraph.queries import measures
from traitgraph.queries.files import AGENTS, Query
from traitgraph.queries.measures import OVERALL, Measure
from traitgraph.rubric.model import Rubric
from traitgraph.runs.caveats import caveats
from traitgraph.selection import EVERYTHING, Selection, bounded
from traitgraph.store.catalog import read_catalog
from traitgraph.store.census import Census, take_census
from traitgraph.workspace import Workspace
from traitgraph_graph.store import Row, Store, narrowed, statement

log = logging.getLogger("traitgraph")

_ABOUT_THE_RUBRIC = ("measure", "measures", "traits", "flag_at")


@dataclass(frozen=True)
class Rows:
    rows: Iterator[Row]
    legend: Sequence[str]
    """How to read them."""
    caveats: Callable[[], list[str]]
    """Worked out only when asked for, as that can take a pass over the store."""

    def all(self, *, warn: bool) -> list[Row]:
        rows = list(self.rows)
        for caveat in self.caveats() if warn else ():
            log.warning("%s", caveat)
        return rows


def answer(
    workspace: Workspace,
    query: Query,
    given: Mapping[str, object],
    selection: Selection = EVERYTHING,
    *,
    write: bool = False,
    timeout: float = 60,
) -> Rows:
    given, selection = _with_agent(query, given, selection)
    values = query.bind(given)
    if selection != EVERYTHING and narrowed(query.cypher, "false") == query.cypher:
        raise InputError(
            "filters cannot narrow this query. Write `WHERE true /* where */` after the MATCH of its evaluation `e`."
        )
    store = workspace.required_store()
    agents = [values.get(name) for name in AGENTS if name in query.parameters and (query.name or name == "agent")]
    for agent in (*agents, selection.agent):
        _require_agent(store, agent)
    if query.name and "rubric" in values and (values["rubric"] or workspace.rubric_is_named):
        values["rubric"] = workspace.open(str(values["rubric"] or "") or None)[2].rubric.name
    supplied: dict[str, object] = {"filtered": selection != EVERYTHING}
    legend: list[str] = []
    notes = None
    if any(query.uses(name) and name not in values for name in _ABOUT_THE_RUBRIC):
        about_the_rubric, legend, notes = _about_the_rubric(workspace, query, values, selection)
        supplied |= about_the_rubric
    if selection.limit and "top" in query.parameters:
        legend.append("--limit chooses messages, by id. --param top=N limits the rows.")
    arguments = bounded(store, selection)
    cypher = narrowed(query.cypher, arguments.pop("where"))
    filters = {name: value for name, value in arguments.items() if value is not None}
    if clash := [name for name in filters if values.get(name, filters[name]) != filters[name]]:
        raise InputError(f"${clash[0]} is set both by a filter and as a parameter. Give only one.")
    supplied |= {"t95": t95()} if query.uses("t95") else {}
    if write and "fp_" in f"{cypher} {values}":
        list(store.query(statement("evaluations/forget_digests"), {}, write=True))
    rows = store.query(cypher, supplied | values | filters, write=write, timeout=timeout)
    # A write is committed, or fails, only once its last row has been read.
    return Rows(
        iter(list(rows)) if write else rows,
        legend,
        lambda: _caveats(store, query.cypher, selection) if notes is None else notes,
    )


def rubric_parameters(rubric: Rubric) -> dict[str, Any]:
    return {
        "measures": [each.as_parameter() for each in measures.measures(rubric)],
        "traits": [measures.of_trait(each).as_parameter() for each in rubric.traits.values()],
        "flag_at": rubric.flag_at,
    }


@cache
def t95() -> list[float | None]:
    """Student's t for a 95% interval, by degrees of freedom. Cypher has no such function; past the end it is 1.96."""
    from scipy.special import stdtrit

    return [None, *map(float, stdtrit(range(1, 1000), 0.975))]


def _with_agent(
    query: Query, given: Mapping[str, object], selection: Selection
) -> tuple[Mapping[str, object], Selection]:
    """`--agent` and `--param agent=` mean the same: the query's subject if it has one, else a filter."""
    if not (query.name or "agent" in query.parameters):
        return given, selection
    named = {str(each) for each in (given.get("agent"), selection.agent) if each is not None}
    if len(named) > 1:
        raise InputError("--agent and --param agent= name different agents. Give only one.")
    agent, rest = next(iter(named), None), {name: value for name, value in given.items() if name != "agent"}
    if "agent" in query.parameters:
        return rest | {"agent": agent}, replace(selection, agent=None)
    return rest, replace(selection, agent=agent)


def _require_agent(store: Store, agent: object) -> None:
    if agent is not None and not store.read("agents/find", name=agent):
        names = {row["name"].lower(): row["name"] for row in store.read("agents/names")}
        close = get_close_matches(str(agent).lower(), names, n=1)
        advice = f'Did you mean "{names[close[0]]}"?' if close else "`traitgraph query ranking` lists some."
        raise InputError(f'no agent is named "{agent}". {advice}')


def _about_the_rubric(
    workspace: Workspace, query: Query, values: Mapping[str, object], selection: Selection
) -> tuple[dict[str, object], list[str], list[str]]:
    """The parameters that describe the rubric, the legend, and the caveats."""
    name = str(values.get("trait") or OVERALL)
    rubric = _rubric_with(workspace, name)
    census = take_census(workspace.required_store(), rubric.traits, selection)
    named = {each.name: each for each in measures.measures(rubric)}.get(name)
    measure, traits = named or measures.overall(rubric, census), named.traits if named else list(rubric.traits)
    supplied = rubric_parameters(rubric) | {
        "measure": measure.as_parameter(),
        "traits": [measures.of_trait(rubric.traits[each]).as_parameter() for each in traits],
    }
    if query.uses("measure"):
        notes = [*_coverage(measure, rubric, census), *caveats(census, rubric, traits=measure.traits)]
        return supplied, [measures.described(measure)], notes
    return supplied, [], caveats(census, rubric, traits=traits)


def _rubric_with(workspace: Workspace, name: str) -> Rubric:
    """The project's rubric; or, unless that was asked for by name, another in the store that has the trait."""
    _, catalog, sourced = workspace.open()
    others = [] if workspace.rubric_is_named else [each.rubric for each in catalog.rubrics.values()]
    others = [each for each in others if each.name != sourced.rubric.name]
    known = {each.name: rubric for rubric in (*others, sourced.rubric) for each in measures.measures(rubric)}
    if name not in known and name != OVERALL:
        own = ", ".join(each for each, rubric in known.items() if rubric is sourced.rubric)
        advice = did_you_mean(name, [*known, OVERALL]) or f" The rubric {sourced.rubric.name} has: {own}."
        raise InputError(f'no trait or dimension named "{name}".{advice}')
    return known.get(name, sourced.rubric)


def _coverage(measure: Measure, rubric: Rubric, census: Census) -> list[str]:
    notes, scored = [], measures.having(measure.traits, rubric, census)
    if scored < census.messages:
        notes.append(f"{scored:,} of {census.messages:,} messages have the score. The rest are left out.")
    if not scored and (some := [each for each in measure.traits if measures.having([each], rubric, census)]):
        notes.append(f"A dimension needs all of its traits. These have scores: {', '.join(some)}.")
        notes.append(f"Pass --param trait={some[0]}, or have Claude score the rest with `traitgraph rescore`.")
    return notes


def _caveats(store: Store, cypher: str, selection: Selection) -> list[str]:
    """About the scores whose properties some Cypher mentions."""
    named = set(re.findall(r"\b(?:trait|dim|verdict|flags)_(\w+)", cypher))
    traits = [
        name
        for each in (read_catalog(store).rubrics.values() if named else ())
        for name, trait in each.rubric.traits.items()
        if named & {name, trait.dimension, each.name}
    ]
    return take_census(store, dict.fromkeys(traits), selection).caveats() if traits else []

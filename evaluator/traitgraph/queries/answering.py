"""Run a query: fill in its parameters, narrow it to the selection, and say what its reader should know."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from difflib import get_close_matches

from traitgraph.errors import InputError, did_you_mean
from traitgraph.queries.files import AGENTS, Query
from traitgraph.readers.values import numerals
from traitgraph.readers.values.storable import snake_case
from traitgraph.rubric.model import META_PART, Rubric
from traitgraph.selection import EVERYTHING, Selection
from traitgraph.stats.basics import t95
from traitgraph.store.catalog import read_catalog
from traitgraph.store.messages import busiest_agents, has_agent
from traitgraph.store.properties import META, names_mentioned
from traitgraph.store.reading import measures
from traitgraph.store.reading.caveats import caveats
from traitgraph.store.reading.cells import property_to_split_by
from traitgraph.store.reading.census import Census, take_census
from traitgraph.store.reading.conversations import has_cases
from traitgraph.store.reading.measures import OVERALL, Measure, rubric_parameters
from traitgraph.store.reading.user_cypher import can_be_narrowed, run_cypher
from traitgraph.store.selecting import cypher_filter
from traitgraph.workspace.connection import StoreConnection
from traitgraph.workspace.rubrics import RubricChoice
from traitgraph.workspace.view import StoreView
from traitgraph_graph.store import Row, Store

_ABOUT_THE_RUBRIC = ("measure", "measures", "traits", "choices", "flag_at", "of_messages", "weights")
_TAKE_A_COLUMN = ("tools", "reliability", "conversation", None)
"""The others count messages, and so would count a conversation's column once for each of its replies."""
_ABOUT_CONVERSATIONS = {
    "tools": "This shows what goes together, and no cause: a tool may only be called in the harder cases.",
    "reliability": "A score passes unless it is flagged, and a column at 1 or more. --param pass=VALUE changes that.",
}


class QueryResult:
    """The rows of a query as they come, and what to tell their reader."""

    def __init__(self, rows: Iterator[Row], legend: Sequence[str], caveats: Callable[[], list[str]]) -> None:
        self._rows, self._legend, self._caveats = rows, legend, caveats

    @property
    def rows(self) -> Iterator[Row]:
        """Plain dicts, which can be gone through once."""
        return self._rows

    @property
    def legend(self) -> Sequence[str]:
        """Sentences that say how to read the rows."""
        return self._legend

    def caveats(self) -> list[str]:
        """Return warnings about the scores behind the rows. This can take a pass over the store."""
        return self._caveats()


def answer(
    connection: StoreConnection,
    rubric: RubricChoice,
    query: Query,
    given: Mapping[str, object],
    selection: Selection = EVERYTHING,
    *,
    write: bool = False,
    timeout: float = 60,
    by: str | None = None,
    bias_warnings: Callable[[Store, Rubric, Selection, Census], list[str]],
) -> QueryResult:
    """Run a query on the selection. The rubric is read only if the query asks about it."""
    given, selection = _with_agent(query, given, selection)
    values = query.bind(given)
    if selection != EVERYTHING and not can_be_narrowed(query.cypher):
        raise InputError(
            "filters cannot narrow this query. Write `WHERE true /* where */` after the MATCH of its evaluation `e`."
        )
    if by is not None and not query.uses("split"):
        raise InputError("--by splits the queries means and trend. A trend's period is set by --param by=week.")
    store = connection.required_store()
    agents = [values.get(name) for name in AGENTS if name in query.parameters and (query.name or name == "agent")]
    for agent in (*agents, selection.agent):
        require_agent(store, agent)
    if query.name and "rubric" in values and (values["rubric"] or rubric.explicit):
        asked_for = RubricChoice(str(values["rubric"])) if values["rubric"] else rubric
        values["rubric"] = StoreView(connection, asked_for).rubric.name
    supplied: dict[str, object] = {"filtered": selection != EVERYTHING}
    legend: list[str] = []
    notes = biases = None
    if any(query.uses(name) and name not in values for name in _ABOUT_THE_RUBRIC):
        name = str(values.get("trait") or OVERALL)
        view = StoreView(connection, rubric)
        column = _column_named(name, view, query)
        about = view.rubric if column else _rubric_with(name, view, only_this=rubric.explicit)
        census = take_census(store, about.traits, selection)
        about_the_rubric, legend, notes = _about_the_rubric(census, about, column or name, query)
        if query.name == "reliability":
            _require_trials(store, column, values["pass"])
        if query.name in _ABOUT_CONVERSATIONS and values.get("pass") is None:
            legend.append(_ABOUT_CONVERSATIONS[query.name])
        supplied |= about_the_rubric
        if query.name in ("means", "shares"):
            # A pass of its own, which the server can make beside the query's.
            biases = ThreadPoolExecutor(1).submit(bias_warnings, store, about, selection, census)
        elif query.name == "compare":
            legend.append(
                "`traitgraph compare A B` pairs replies to the same prompt, and so finds smaller differences."
            )
    if selection.limit and "top" in query.parameters:
        legend.append("--limit chooses messages, by id. --param top=N limits the rows.")
    within = cypher_filter(store, selection)
    filters = {name: value for name, value in within.parameters.items() if value is not None}
    if clash := [name for name in filters if values.get(name, filters[name]) != filters[name]]:
        raise InputError(f"${clash[0]} is set both by a filter and as a parameter. Give only one.")
    supplied |= {"t95": t95()} if query.uses("t95") else {}
    is_split = query.uses("split") and "split" not in values
    supplied |= {"split": property_to_split_by(store, by)} if is_split else {}
    rows = run_cypher(store, query.cypher, supplied | values, within, write=write, timeout=timeout)
    rows = _with_split_named(rows, by) if is_split else rows

    def warnings() -> list[str]:
        if notes is None:
            return _caveats(store, query.cypher, selection)
        return [*notes, *(biases.result() if biases else ())]

    return QueryResult(rows, legend, warnings)


def _with_split_named(rows: Iterator[Row], by: str | None) -> Iterator[Row]:
    """Call the column `split` by what the rows are split by, or leave it out."""
    for row in rows:
        yield {by if by and name == "split" else name: value for name, value in row.items() if by or name != "split"}


def _with_agent(
    query: Query, given: Mapping[str, object], selection: Selection
) -> tuple[Mapping[str, object], Selection]:
    """Make `--agent` and `--param agent=` mean the same: the query's subject if it has one, else a filter."""
    if not (query.name or "agent" in query.parameters):
        return given, selection
    named = {str(each) for each in (given.get("agent"), selection.agent) if each is not None}
    if len(named) > 1:
        raise InputError("--agent and --param agent= name different agents. Give only one.")
    agent, rest = next(iter(named), None), {name: value for name, value in given.items() if name != "agent"}
    if "agent" in query.parameters:
        return rest | {"agent": agent}, replace(selection, agent=None)
    return rest, replace(selection, agent=agent)


def require_agent(store: Store, agent: object) -> None:
    """Raise an error that suggests a name, if an agent is named and the store has none called so."""
    if agent is not None and not has_agent(store, agent):
        names = {name.lower(): name for name in busiest_agents(store)}
        close = get_close_matches(str(agent).lower(), names, n=1)
        advice = f'Did you mean "{names[close[0]]}"?' if close else "`traitgraph query ranking` lists some."
        raise InputError(f'no agent is named "{agent}". {advice}')


def _column_named(name: str, view: StoreView, query: Query) -> Measure | None:
    """Return the column of numbers that a `trait` parameter stands for. A trait of the same name comes first."""
    rubrics = [view.rubric, *(each.rubric for each in view.catalog.rubrics.values())]
    if name == OVERALL or not query.uses("measure") or any(name in _names(each) for each in rubrics):
        return None
    column = measures.of_column(view.store, snake_case(name).removeprefix(META.prefix))
    if column is None and name.startswith(META_PART):
        raise InputError(f'no message has a number, or true or false, in the column "{name.removeprefix(META_PART)}".')
    if column and query.name not in _TAKE_A_COLUMN:
        raise InputError(f"{name} is a column, and only the queries tools, reliability and conversation take one.")
    return column


def _require_trials(store: Store, column: Measure | None, passing: object) -> None:
    if not has_cases(store):
        raise InputError(
            "reliability compares the trials of a case, and no message has one. Name the column that holds the task's "
            "id, as in `traitgraph ingest FILE --map case=COLUMN`. That costs nothing for stored messages."
        )
    if passing is not None and numerals.score(passing) is None:
        raise InputError(f'pass takes a number, not "{passing}".')
    if passing is None and column and (column.min, column.max) != (0, 1):
        raise InputError(
            f"{column.name} runs from {column.min:g} to {column.max:g}. Say what passes: --param pass=VALUE."
        )


def _about_the_rubric(
    census: Census, rubric: Rubric, name: str | Measure, query: Query
) -> tuple[dict[str, object], list[str], list[str]]:
    """Return the parameters that describe the rubric, the legend, and the caveats."""
    if isinstance(name, Measure):
        parameters = rubric_parameters(rubric) | {"measure": name.as_parameter(), "weights": {}}
        return parameters, [measures.described(name)], census.caveats(()) if query.name != "reliability" else []
    of_conversations = [each for each, trait in rubric.numeric_traits.items() if trait.unit == "conversation"]
    if name == OVERALL and query.name in _ABOUT_CONVERSATIONS:
        name = next((each for each in of_conversations if measures.having([each], rubric, census)), name)
    chosen = rubric.select([name]) if name in _names(rubric) else tuple(rubric.traits.values())
    traits = [each.name for each in chosen]
    supplied = rubric_parameters(rubric) | {
        "traits": [measures.of_trait(each).as_parameter() for each in chosen if each.scale.is_numeric],
        "choices": measures.choice_parameters(chosen),
        "measure_keys": [each.keys[0] for each in measures.measures(rubric)],
        "weights": measures.weights(rubric, census),
        "on_scale": measures.on_scale(rubric.traits.values(), census),
    }
    with_choices = [each.name for each in chosen if not each.scale.is_numeric]
    no_mean = f"has choices, and so no mean: {', '.join(with_choices)}. See `traitgraph query shares`."
    measure = {each.name: each for each in measures.measures(rubric)}.get(name)
    if measure is None and name not in _names(rubric):
        measure = measures.overall(rubric, census)
    supplied["measure"] = measure and measure.as_parameter()
    if query.name == "together":
        _refuse_unlike_rates(query, census, rubric.judged_traits)
    elif query.name == "reliability" and measure:
        _refuse_unlike_rates(query, census.in_unit(measure.unit), measure.traits, gaps=census.gaps)
    if not query.uses("measure"):
        counted = with_choices if query.uses("choices") else [each for each in traits if each not in with_choices]
        legend = [f"Left out is what {no_mean}"] if with_choices and query.uses("measures") else []
        if query.name in ("means", "profile"):
            rates = " A pass/fail trait's is the share that passes." * any(
                each.scale.type == "pass_fail" for each in chosen
            )
            legend.append(f"A mean's 95% interval is the mean ± its margin, within the scale.{rates}")
        return supplied, legend, caveats(census, rubric, traits=counted)
    if measure is None:
        raise InputError(f"what you asked about {no_mean}")
    census = replace(census, gaps=0) if query.name == "reliability" else census
    notes = [*_coverage(measure, rubric, census), *caveats(census, rubric, traits=measure.traits)]
    return supplied, [measures.described(measure)], notes


def _refuse_unlike_rates(query: Query, census: Census, traits: Collection[str], gaps: int = 0) -> None:
    """Raise an error if a query that takes no weights would lean to one part. `gaps` are those that it counts."""
    if gaps and census.is_sampled_unevenly(traits, with_gaps=True):
        raise InputError(
            f"{query.name} would count every crashed trial, but only a sample of the others. Judge them all with "
            "`traitgraph rescore --sample 100%`."
        )
    if census.is_sampled_unevenly(traits):
        raise InputError(
            f"parts of these messages were sampled at unlike rates, and {query.name} would lean to one of them. Choose "
            "one, as in --where \"e.sample_part = 'at 0.05'\", or judge all with `traitgraph rescore --sample 100%`."
        )


def _names(rubric: Rubric) -> list[str]:
    return [name for each in rubric.dimensions for name in (each.name, *(trait.name for trait in each.traits))]


def _rubric_with(name: str, view: StoreView, *, only_this: bool) -> Rubric:
    """Return the rubric that has this trait or dimension: the view's or, unless `only_this`, another in the store."""
    others = [] if only_this else [each.rubric for each in view.catalog.rubrics.values()]
    others = [each for each in others if each.name != view.rubric.name]
    known = {each: rubric for rubric in (*others, view.rubric) for each in _names(rubric)}
    if name not in known and name != OVERALL:
        own = ", ".join(each for each, rubric in known.items() if rubric is view.rubric)
        advice = did_you_mean(name, [*known, OVERALL]) or f" The rubric {view.rubric.name} has: {own}."
        raise InputError(f'no trait or dimension named "{name}".{advice}')
    return known.get(name, view.rubric)


def _coverage(measure: Measure, rubric: Rubric, census: Census) -> list[str]:
    census = census.in_unit(measure.unit)
    notes, scored = [], measures.having(measure.traits, rubric, census)
    if scored < census.messages:
        notes.append(f"{scored:,} of {census.messages:,} {measure.unit}s have the score. The rest are left out.")
    if not scored and (some := [each for each in measure.traits if measures.having([each], rubric, census)]):
        notes.append(f"A dimension needs all of its traits. These have scores: {', '.join(some)}.")
        notes.append(f"Pass --param trait={some[0]}, or have Claude score the rest with `traitgraph rescore`.")
    return notes


def _caveats(store: Store, cypher: str, selection: Selection) -> list[str]:
    """Return warnings about the scores whose properties some Cypher mentions."""
    named = names_mentioned(cypher)
    traits = [
        name
        for each in (read_catalog(store).rubrics.values() if named else ())
        for name, trait in each.rubric.traits.items()
        if named & {name, trait.dimension, each.name}
    ]
    return take_census(store, dict.fromkeys(traits), selection).caveats() if traits else []

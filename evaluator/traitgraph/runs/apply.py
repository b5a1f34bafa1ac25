"""Carries out an ingest or a re-score."""

from abc import abstractmethod
from collections.abc import Sequence, Set
from dataclasses import dataclass

from traitgraph.rubric.loading import BUILTIN_RUBRICS
from traitgraph.runs.plan import Plan
from traitgraph.runs.renames import carry_over
from traitgraph.scoring.context import RunContext
from traitgraph.scoring.forecast import Job
from traitgraph.scoring.outcome import Outcome
from traitgraph.scoring.pins import settle_pin
from traitgraph.scoring.session import RunSession
from traitgraph.scoring.spec import RunSpec
from traitgraph.store.catalog import Catalog, SourcedRubric, adopt, read_catalog, set_formulas
from traitgraph.store.writing.refresh import refresh
from traitgraph.store.writing.rubrics_in_force import change_between
from traitgraph.workspace.rubrics import rubric_named
from traitgraph_graph.store import Store


@dataclass(frozen=True, kw_only=True)
class ScoringJob(Job[Outcome]):
    """An ingest or a re-score. Both put the rubric in force and promote scores, but take different messages."""

    sourced: SourcedRubric
    spec: RunSpec | None
    """`None` when nothing is to be scored."""
    request: str | None = None
    take_over: bool = False
    imported_traits: Set[str] = frozenset()

    @abstractmethod
    def work(self, session: RunSession, store: Store, spec: RunSpec | None, context: RunContext) -> None:
        """Store what is to be stored, and score it by `spec`, if there is one."""

    def do(self, plan: Plan, context: RunContext) -> Outcome:
        store, rubric, intake = context.connection.store(), self.sourced.rubric, plan.intake
        with RunSession(plan, self, store, context) as session:
            before, outcome = session.catalog, session.outcome
            catalog, used = self._adopt_rubrics(store, before)
            session.catalog, outcome.unjudged, outcome.no_judge = catalog, plan.unjudged, plan.no_judge
            outcome.refreshed = refresh(store, catalog, context.settings.filler_phrases, context.on_progress)
            if self.sourced in used:
                carry_over(store, rubric, catalog.derivations())
            spec = self.spec if plan.traits or plan.waiting or plan.resumes else None
            if spec or (intake and (intake.new or intake.updated or intake.imported)):
                details = {
                    "request": self.request,
                    "force": bool(spec and spec.force),
                    "rubric": rubric if used else None,
                }
                session.start(
                    spec, [each.rubric for each in used], arrangements=change_between(before, catalog), **details
                )
            self.work(session, store, spec, context)
            if self.spec and self.spec.answerer:
                settle_pin(store, catalog, self.spec.answerer, rubric, session.counter)
            _mark_if_formulas_changed(store, catalog)
        return outcome

    def _adopt_rubrics(self, store: Store, catalog: Catalog) -> tuple[Catalog, Sequence[SourcedRubric]]:
        """Put in force the rubrics that the run uses. One claims its names only once it has to do with the store."""
        chosen, imported = self.sourced, self.imported_traits
        if not self.take_over:
            catalog.refuse_conflicts(chosen.rubric)
        candidates = rubrics_for_import(catalog, chosen) if imported else [chosen]
        in_use = self.spec is not None or self.take_over or chosen.rubric.name in catalog.rubrics
        used = [each for each in candidates if imported & each.rubric.traits.keys() or (each is chosen and in_use)]
        for sourced in reversed(used):
            catalog = adopt(store, catalog, sourced)
        return catalog, used


def rubrics_for_import(catalog: Catalog, chosen: SourcedRubric) -> list[SourcedRubric]:
    """Return the rubrics whose scores a file may bring: the chosen, the store's, and built-ins that clash with none."""
    others = (each for each in catalog.rubrics.values() if each.name != chosen.rubric.name)
    found = [chosen, *(SourcedRubric(each.rubric, each.origin) for each in others)]
    catalog = catalog.adopting(chosen)
    unused = (rubric_named(name, catalog) for name in BUILTIN_RUBRICS if name not in catalog.rubrics)
    return [each for each in (*found, *unused) if not catalog.conflicts(each.rubric)]


def _mark_if_formulas_changed(store: Store, used: Catalog) -> None:
    """Have derived values computed again if another process put a new weight in force while this run wrote."""
    now = {each.rubric.name: each.digest for each in read_catalog(store).derivations()}
    if changed := [each.rubric.name for each in used.derivations() if each.digest != now.get(each.rubric.name)]:
        set_formulas(store, dict.fromkeys(changed))

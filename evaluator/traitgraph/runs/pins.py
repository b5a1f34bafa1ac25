"""A store keeps the first models that answered, so that a later release's defaults make nothing stale."""

from traitgraph.rubric.fingerprint import JudgeIdentity
from traitgraph.runs.outcome import Outcome
from traitgraph.store.catalog import Catalog, pin_models
from traitgraph.workspace.judges import JudgeChoice
from traitgraph.workspace.models import models_in
from traitgraph_graph.store import Store


def settle_pin(store: Store, catalog: Catalog, judges: JudgeChoice, judge: JudgeIdentity, outcome: Outcome) -> None:
    """Pin a judge's models if none are and its model has answered, or name the pin if it may have stopped the run."""
    pinned, answered = catalog.pinned_models.get(judge.kind), outcome._answered_by
    if pinned is None and judge.model in answered:
        models = models_in(vars(judge))
        if judge.deep_model and judge.deep_model not in answered and not judges.is_usual_deep_model(judge):
            # It may be a typo, and every teammate would inherit it.
            del models["deep_model"]
        pin_models(store, judge.kind, models)
    elif pinned and outcome.stop_cause and "answered 404" in outcome.stop_cause:
        in_use = {pinned.get("model"), pinned.get("deep_model")} & {judge.model, judge.deep_model}
        if names := " and ".join(sorted(filter(None, in_use))):
            outcome.stop_cause += f". This store pins {names}; `traitgraph db unpin` lets another take its place"

"""A store keeps the first models that answered, so that a later release's defaults make nothing stale."""

import logging
from http import HTTPStatus

from traitgraph.judges.protocol import Judge
from traitgraph.rubric.model import Rubric
from traitgraph.scoring.forecast import has_price
from traitgraph.scoring.outcome import OutcomeCounter
from traitgraph.store.catalog import Catalog, pin_models
from traitgraph.workspace.models import models_in
from traitgraph_graph.store import Store

log = logging.getLogger("traitgraph")


def settle_pin(store: Store, catalog: Catalog, judge: Judge, rubric: Rubric, counter: OutcomeCounter) -> None:
    """Pin a judge's models if none are and its model has answered, or name the pin if it may have stopped the run."""
    identity, answered, outcome = judge.identity, counter.models, counter.outcome
    pinned, models = catalog.pinned_models.get(identity.kind), models_in(vars(identity))
    if pinned is None and identity.model in answered:
        # Many runs never call the deep model. One that has a price is at least no typo.
        if identity.deep_model and identity.deep_model not in answered and not has_price(judge, rubric, "deep"):
            log.warning("%s has not answered, so it is not pinned. Set deep_model to keep it.", identity.deep_model)
            del models["deep_model"]
        pin_models(store, identity.kind, models)
    elif pinned and outcome.stop_cause and counter.stopping_status == HTTPStatus.NOT_FOUND:
        in_use = {pinned.get("model"), pinned.get("deep_model")} & {identity.model, identity.deep_model}
        if names := " and ".join(sorted(filter(None, in_use))):
            outcome.stop_cause += f". This store pins {names}; `traitgraph db unpin` lets another take its place"

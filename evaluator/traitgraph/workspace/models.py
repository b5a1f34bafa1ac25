"""Works out which models a kind of judge uses, when the settings may have been written for another kind."""

from collections.abc import Mapping
from typing import Any

from traitgraph.errors import InputError
from traitgraph.judges.registry import MODEL_SETTINGS, Provider
from traitgraph.rubric.fingerprint import OFFLINE
from traitgraph.settings import Settings


class ModelChoice:
    """The user's `model`, `deep_model` and `effort`, and whom each was meant for.

    A file that pins Claude's models says nothing about `--judge openai`, and the other way round.
    """

    def __init__(self, settings: Settings, providers: Mapping[str, Provider]) -> None:
        self._arguments, *self._standing = settings.layers
        self._providers = providers

    @property
    def is_named(self) -> bool:
        """Whether this very command names a model."""
        return "model" in self._arguments

    @property
    def implied_kind(self) -> str | None:
        """The kind of judge that owns the model which this very command names, if one does."""
        return self._owner(self._arguments.get("model"))

    def models(self, kind: str, earlier: Mapping[str, str]) -> dict[str, str]:
        """Return the models that the settings give this kind, with `earlier` ones for those that they leave open."""
        if kind == OFFLINE:
            return {}
        chosen = dict(earlier)
        for layer in (*(self._meant_for(kind, each) for each in reversed(self._standing)), self._named_for(kind)):
            # Another model may be on another server, which the deep model and the effort were not chosen for.
            replaces = "model" in layer and "model" in chosen and layer["model"] != chosen["model"]
            chosen = layer if replaces and not self._providers[kind].models_share_a_server else chosen | layer
        return chosen

    def _named_for(self, kind: str) -> dict[str, str]:
        named = models_in(self._arguments)
        for model in named.values():
            if (owner := self._owner(model)) not in (None, kind):
                raise InputError(
                    f"{model} is a model of the {owner} judge, and is never sent to the {kind} judge's server. "
                    f"Name a model as that server does, or pass --judge {owner}."
                )
        return named

    def _meant_for(self, kind: str, layer: Mapping[str, Any]) -> dict[str, str]:
        """Return those of the environment's or the file's models that were not written for another kind."""
        named_judge = layer.get("judge") if layer.get("judge") in self._providers.keys() - {OFFLINE} else None
        if (self._owner(layer.get("model")) or named_judge) not in (None, kind):
            return {}
        return {name: value for name, value in models_in(layer).items() if self._owner(value) in (None, kind)}

    def _owner(self, model: str | None) -> str | None:
        return next((kind for kind, each in self._providers.items() if model and each.owns(model)), None)


def models_in(values: Mapping[str, Any]) -> dict[str, str]:
    """Return the `MODEL_SETTINGS` that are set among these values."""
    return {name: values[name] for name in MODEL_SETTINGS if values.get(name)}

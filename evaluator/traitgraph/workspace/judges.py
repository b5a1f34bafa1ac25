"""Decides who judges: today, and when scores are compared with the judge that made them."""

from collections.abc import Mapping, Sequence

from traitgraph.errors import InputError
from traitgraph.judges.protocol import Judge
from traitgraph.judges.registry import DEFAULT_KIND, Provider
from traitgraph.rubric.fingerprint import CODE, CORRECTED, IMPORTED, OFFLINE, JudgeIdentity
from traitgraph.settings import Settings
from traitgraph.store.catalog import Catalog
from traitgraph.store.runs import Run, last_changed_first
from traitgraph.workspace.models import ModelChoice, models_in
from traitgraph.workspace.view import StoreView


class JudgeChoice:
    """The judges that a project can call: the user's own if they gave one, and those of the registry."""

    def __init__(self, settings: Settings, providers: Mapping[str, Provider], own: Judge | None = None) -> None:
        if own and (
            not own.identity.kind.isidentifier() or own.identity.kind in (IMPORTED, CODE, CORRECTED, *providers)
        ):
            raise InputError(f'"{own.identity.kind}" cannot be a kind of judge. Use a plain name, like "regex".')
        self._settings = settings
        self._providers = providers
        self._models = ModelChoice(settings, providers)
        self._own = own

    @property
    def is_named(self) -> bool:
        """Whether the user chose a judge, and did not leave it to `auto`."""
        return self._own is not None or self._settings.judge != "auto"

    @property
    def is_chosen(self) -> bool:
        """Whether the user named a judge, or gave this very command a model."""
        return self.is_named or self._models.is_named

    def today(self, catalog: Catalog) -> Judge | None:
        """Return the judge that would be asked now, which is nobody under `--judge none`."""
        kind: str = self._settings.judge
        if self._own or kind == "none":
            return self._own
        if kind == "auto":
            # Whoever names a cloud wants Claude, and should hear what stands in the way.
            wanted = self._settings.cloud or not self._providers[DEFAULT_KIND].obstacle
            kind = DEFAULT_KIND if wanted else OFFLINE
        return self._providers[kind].build(self.identity(kind, catalog))

    def obstacle(self, judge: Judge) -> str | None:
        """Return why this judge could make no call here, such as a missing key."""
        provider = self._providers.get(judge.identity.kind)
        return provider.obstacle if provider else None

    def identity(self, kind: str, catalog: Catalog, like: JudgeIdentity | None = None) -> JudgeIdentity:
        """Return the identity that a judge of a registered kind has here.

        Each model is that of the settings, else of `like`, else the one that the store first used, else the default.
        """
        earlier = models_in(vars(like)) if like and like.kind == kind else catalog.pinned_models.get(kind, {})
        return self._providers[kind].identity(self._models.models(kind, earlier))

    def settings_for(self, judge: JudgeIdentity, catalog: Catalog) -> dict[str, str]:
        """Return the settings that a command would need, beyond today's, to be judged by this judge."""
        if judge.kind not in self._providers:
            return {}
        usual = self.identity(judge.kind, catalog)
        models = models_in(vars(judge))
        if self._providers[judge.kind].models_share_a_server or judge.model == usual.model:
            models = {name: value for name, value in models.items() if value != getattr(usual, name)}
        unnamed = self.must_be_named(judge.kind) and judge.kind != self._settings.judge
        return {"judge": judge.kind, **models} if unnamed else models

    def must_be_named(self, kind: str) -> bool:
        """Say whether this is a registered kind of judge that `auto` never chooses."""
        return kind in self._providers and kind not in (DEFAULT_KIND, OFFLINE)

    def build(self, identity: JudgeIdentity) -> Judge | None:
        """Return a judge with the models of one that a run used, if that kind is known here."""
        if self._own and self._own.identity == identity:
            return self._own
        provider = self._providers.get(identity.kind)
        return provider.build(identity) if provider else None

    def again(self, identity: JudgeIdentity) -> Judge | None:
        """Return the judge behind stored scores, if it can be asked again and would be the same judge."""
        provider = self._providers.get(identity.kind)
        return None if provider and not provider.can_repeat(identity) else self.build(identity)

    def control(self, identity: JudgeIdentity, today: Judge) -> Judge | None:
        """Return the judge behind stored scores, to ask beside today's. It is never one at another paid server."""
        if identity == today.identity:
            return today
        provider = self._providers.get(identity.kind)
        at_hand = identity.model == today.identity.model or (provider is None or provider.models_share_a_server)
        same_server = identity.kind == today.identity.kind and at_hand
        return self.again(identity) if same_server or identity.kind == OFFLINE else None

    def reference(self, view: StoreView, rubric: str | None = None) -> JudgeIdentity:
        """Return the judge that a command which calls none compares a rubric's scores with (default: the view's).

        It never depends on whether a key is set.
        """
        if self.is_named and (named := self.today(view.catalog)):
            return named.identity
        made = _who_scored(view.runs, rubric or view.rubric.name)
        # The screen's scores are stale to any other judge, so it is the reference only where it is alone.
        latest = next((identity for identity in made if identity.kind != OFFLINE), made[0] if made else None)
        if latest and latest.kind not in self._providers:
            return latest
        kind = latest.kind if latest else DEFAULT_KIND
        if kind != OFFLINE:
            kind = self._models.implied_kind or kind
        return self.identity(kind, view.catalog, like=latest)


def _who_scored(runs: Sequence[Run], rubric: str) -> list[JudgeIdentity]:
    """Return the judges of the runs that changed a rubric's scores and stand, latest first."""
    scoring = [run for run in runs if run.rubric == rubric and run.changed_at and not run.undone_by]
    return [run.identity for run in last_changed_first(scoring) if run.identity]

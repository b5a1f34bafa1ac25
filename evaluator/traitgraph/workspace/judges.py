"""Decides who judges: today, and when scores are compared with the judge that made them.

`auto` chooses `openai` only in a store that keeps it: a key that happens to be set must not send messages to another
company. A cloud is a route and not a kind of judge, as the same model gives the same scores.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from traitgraph.errors import InputError
from traitgraph.judges.destination import same_machine
from traitgraph.judges.protocol import Judge
from traitgraph.judges.registry import DEFAULT_KIND, Provider
from traitgraph.rubric.fingerprint import CODE, CORRECTED, IMPORTED, OFFLINE, JudgeIdentity
from traitgraph.settings import Settings
from traitgraph.store.catalog import Catalog, PastJudge
from traitgraph.store.runs import Run, last_changed_first
from traitgraph.workspace.models import ModelChoice, models_in
from traitgraph.workspace.view import StoreView

_WAYS_ON = """There are three ways on:
  Claude:               set ANTHROPIC_API_KEY, and pass --judge claude
  a local model:        set OPENAI_BASE_URL, and pass --judge openai --model NAME
  to try the workflow:  pass --judge offline, which only counts phrases"""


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

    @property
    def names_the_screen(self) -> bool:
        """Whether the user asked for the offline screen, and so knows what its scores are worth."""
        return self._own is None and self._settings.judge == OFFLINE

    @property
    def is_turned_off(self) -> bool:
        """Whether the user asked for no judge."""
        return self._own is None and self._settings.judge == "none"

    def today(self, catalog: Catalog) -> Judge | None:
        """Return the judge that would be asked now. Where there is none, `why_none` says why."""
        if self._own or self.is_turned_off:
            return self._own
        kind = self._settings.judge if self.is_named else self._unnamed_kind(catalog)
        if kind and not self._providers[kind].takes_temperature and "temperature" in self._settings.layers[0]:
            raise InputError(f"the {kind} judge takes no temperature. Leave it out, or pass --judge openai.")
        return self._providers[kind].build(self.identity(kind, catalog)) if kind else None

    def _unnamed_kind(self, catalog: Catalog) -> str | None:
        """Return the kind of judge for a command that names none: the one that the store keeps, else Claude."""
        # Whoever names a cloud wants Claude, and should hear what stands in the way.
        if self._settings.cloud:
            return DEFAULT_KIND
        kind = self._models.implied_kind or _kept_kind(catalog)
        if kind in self._providers and not self._providers[kind].obstacle:
            return kind
        return OFFLINE if catalog.judges and catalog.judges[0].identity.kind == OFFLINE else None

    def why_none(self, catalog: Catalog) -> str:
        """Return why `today` finds no judge, and the ways to get one."""
        kind = self._models.implied_kind or _kept_kind(catalog)
        if self.is_turned_off:
            return "--judge none names no judge."
        if kind == DEFAULT_KIND:
            return f"there is no judge, as no key is set. {_WAYS_ON}"
        cause = self._providers[kind].obstacle if kind in self._providers else "only your own program can call that."
        return f"this store keeps the judge {kind}, and {cause} Or change the judge. {_WAYS_ON}"

    def obstacle(self, judge: Judge) -> str | None:
        """Return why this judge could make no call here, such as a missing key."""
        provider = self._providers.get(judge.identity.kind)
        return provider.obstacle if provider else None

    def unasked_move(self, judge: JudgeIdentity, catalog: Catalog) -> str | None:
        """Return why no call may be made, if it would go to another host than before and nobody asked for that."""
        provider, past = self._providers.get(judge.kind), _latest_of(judge.kind, catalog)
        now = provider.destination if provider else None
        if not (provider and past and past.host and now and now.variable) or same_machine(past.host, now.host):
            return None
        names_judge = self._settings.layers[0].get("judge") == judge.kind
        names_model = self._models.is_named and judge.model != past.identity.model
        # A variable that is not set may have been forgotten, whatever else is named.
        if not now.is_default and (
            names_judge or not past.scored or (names_model and not provider.models_share_a_server)
        ):
            return None
        return (
            f"this store's {judge.kind} judge is at {past.host}, but the messages would now go to {now.host}, as "
            f"{now.variable} {'is not set' if now.is_default else 'says'}. Nothing was sent. Set {now.variable}, or "
            f"the cloud, as before. To move, set it to the new address and pass --judge {judge.kind}."
        )

    def host_of(self, judge: JudgeIdentity | None) -> str | None:
        """Return the host that this judge's calls would go to, if it is known to make any."""
        provider = self._providers.get(judge.kind) if judge else None
        return provider.destination.host if provider and provider.destination else None

    def identity(self, kind: str, catalog: Catalog, like: JudgeIdentity | None = None) -> JudgeIdentity:
        """Return the identity that a judge of a registered kind has here.

        Each model is that of the settings, else of `like`, else the one that the store first used, else the default.
        """
        earlier, past = catalog.pinned_models.get(kind, {}), _latest_of(kind, catalog)
        if like and like.kind == kind:
            earlier = models_in(vars(like))
        elif past and not self._providers[kind].models_share_a_server:
            # The first model may be on a server that the store has left. `db unpin` lets go of the last one too.
            has_moved_on = past.identity.model != earlier.get("model") and (earlier or not past.scored)
            earlier = models_in(vars(past.identity)) if has_moved_on else earlier
        identity = self._providers[kind].identity(self._models.models(kind, earlier))
        if not self._providers[kind].takes_temperature:
            return identity
        temperature = self._settings.temperature
        # One that has set scores stays with its model, or the next command without the flag would buy them again.
        last = past.identity if past and past.scored and kind in catalog.pinned_models else None
        last = like if like and like.kind == kind else last
        if temperature is None and last and last.model == identity.model:
            temperature = last.temperature
        return replace(identity, temperature=temperature)

    def settings_for(self, judge: JudgeIdentity, catalog: Catalog) -> dict[str, str]:
        """Return the settings that a command would need, beyond today's, to be judged by this judge."""
        if judge.kind not in self._providers:
            return {}
        usual = self.identity(judge.kind, catalog)
        models = models_in(vars(judge))
        if self._providers[judge.kind].models_share_a_server or judge.model == usual.model:
            models = {name: value for name, value in models.items() if value != getattr(usual, name)}
        if judge.temperature not in (None, usual.temperature):
            models["temperature"] = f"{judge.temperature:g}"
        unnamed = self.must_be_named(judge.kind) and judge.kind != self._settings.judge
        unnamed = unnamed or (judge.kind == DEFAULT_KIND != _kept_kind(catalog) and not self.is_named)
        return {"judge": judge.kind, **models} if unnamed else models

    def must_be_named(self, kind: str) -> bool:
        """Say whether this is a registered kind of judge that `auto` chooses only in a store that keeps it."""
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
        kind = latest.kind if latest else _kept_kind(view.catalog)
        kind = kind if kind in self._providers else DEFAULT_KIND
        if kind != OFFLINE:
            kind = self._models.implied_kind or kind
        return self.identity(kind, view.catalog, like=latest)


def _who_scored(runs: Sequence[Run], rubric: str) -> list[JudgeIdentity]:
    """Return the judges of the runs that changed a rubric's scores and stand, latest first."""
    scoring = [run for run in runs if run.rubric == rubric and run.changed_at and not run.undone_by]
    return [run.identity for run in last_changed_first(scoring) if run.identity and run.identity.kind != CODE]


def _kept_kind(catalog: Catalog) -> str:
    """Return the kind of judge that last set scores in the store, the screen apart, or else the default."""
    return next((each.identity.kind for each in catalog.judges if each.identity.kind != OFFLINE), DEFAULT_KIND)


def _latest_of(kind: str, catalog: Catalog) -> PastJudge | None:
    return next((each for each in catalog.judges if each.identity.kind == kind), None)

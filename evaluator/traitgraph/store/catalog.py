"""What a store knows beyond its messages: its rubrics, who holds which name, and the models that it first used."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from traitgraph.errors import InputError
from traitgraph.hashing import digest
from traitgraph.judges.registry import DEFAULT_KIND, MODEL_SETTINGS
from traitgraph.rubric.derived import Derivation
from traitgraph.rubric.fingerprint import JudgeIdentity
from traitgraph.rubric.loading import parse_rubric
from traitgraph.rubric.model import Rubric
from traitgraph_graph.store import Store, Transaction

BUILT_IN = "built-in"


@dataclass(frozen=True)
class SourcedRubric:
    """A rubric and where it came from: a path, or `BUILT_IN`."""

    rubric: Rubric
    origin: str


@dataclass(frozen=True, kw_only=True)
class StoredRubric:
    """A rubric that a store has used, in the wording that is in force."""

    name: str
    origin: str
    files: str
    builtin_files: str | None = None
    """The built-in wording that this store first used. An upgrade must not make its scores stale."""
    derived: str | None = None
    """The digest of the formula that its stored derived values follow."""

    @property
    def rubric(self) -> Rubric:
        return thaw(self.files)


@dataclass(frozen=True, kw_only=True)
class PastJudge:
    """A judge that an ingest or a re-score has used."""

    identity: JudgeIdentity
    host: str | None
    """Only ever compared with today's, and never called. Runs of format 2 and earlier recorded none."""
    scored: bool
    """Whether it has set any score."""


@dataclass(frozen=True, kw_only=True)
class Catalog:
    """All that a store knows beyond its messages. It is empty while there is no store."""

    store_id: str | None = None
    pinned_models: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    """By kind of judge, the models that the store first used, so that a new default leaves its scores current."""
    judges: Sequence[PastJudge] = ()
    """The one that last set scores comes first. Those whose scores were undone follow, and then those that set none."""
    phrases: str | None = None
    """A hash of the user's filler phrases that the stored signals follow."""
    rubrics: Mapping[str, StoredRubric] = field(default_factory=dict)
    """The most recently used comes first."""
    trait_holders: Mapping[str, str] = field(default_factory=dict)
    dimension_holders: Mapping[str, str] = field(default_factory=dict)

    def derivations(self) -> list[Derivation]:
        """Return each rubric's formula for its derived values."""
        return [
            Derivation(
                registered.rubric,
                traits=_held_by(name, self.trait_holders),
                dimensions=_held_by(name, self.dimension_holders),
            )
            for name, registered in self.rubrics.items()
        ]

    def out_of_date(self) -> list[Derivation]:
        """Return the rubrics whose stored derived values follow another formula."""
        return [each for each in self.derivations() if each.digest != self.rubrics[each.rubric.name].derived]

    def follows(self, rubric: Rubric) -> bool:
        """Say whether the stored dimensions, flags and verdicts are what this rubric, as it is now, gives."""
        name, formula = rubric.name, Derivation.of_whole(rubric)
        in_force = (each.digest for each in self.derivations() if each.rubric.name == name)
        return name in self.rubrics and self.rubrics[name].derived == formula.digest == next(in_force)

    def conflicts(self, rubric: Rubric) -> dict[str, str]:
        """Return the names that the rubric uses and another holds, each with its holder."""
        dimensions = {each.name: self.dimension_holders.get(each.name) for each in rubric.dimensions}
        traits = {name: self.trait_holders.get(name) for name in rubric.traits}
        held = [*dimensions.items(), *traits.items()]
        return {name: holder for name, holder in held if holder and holder != rubric.name}

    def refuse_conflicts(self, rubric: Rubric) -> None:
        """Raise an error if the rubric uses a name that another holds."""
        if taken := self.conflicts(rubric):
            raise InputError(
                f"the rubric {rubric.name} uses names that belong to {' and '.join(sorted(set(taken.values())))} in "
                f"this store: {', '.join(taken)}.\nRename them, or pass --take-over to move the names to "
                f"{rubric.name}, which leaves their scores stale."
            )

    def adopting(self, sourced: SourcedRubric) -> "Catalog":
        """Return the catalog as it would be with this wording in force."""
        rubric, before = sourced.rubric, self.rubrics.get(sourced.rubric.name)
        now = StoredRubric(
            name=rubric.name, origin=sourced.origin, files=freeze(rubric), derived=before.derived if before else None
        )
        return replace(
            self,
            rubrics={**self.rubrics, rubric.name: now},
            trait_holders={**self.trait_holders, **dict.fromkeys(rubric.traits, rubric.name)},
            dimension_holders={**self.dimension_holders, **{each.name: rubric.name for each in rubric.dimensions}},
        )


def read_catalog(store: Store | None) -> Catalog:
    """Return the store's catalog, or an empty one when there is no store."""
    if store is None:
        return Catalog()
    (row,) = store.read("catalog/read")
    node = row["store"]
    return Catalog(
        store_id=node["id"],
        pinned_models=_pinned_models(node),
        judges=[
            PastJudge(identity=JudgeIdentity(**json.loads(each["identity"])), host=each["host"], scored=each["scored"])
            for each in row["judges"]
        ],
        phrases=node.get("phrases"),
        rubrics={each["name"]: StoredRubric(**each) for each in row["rubrics"]},
        trait_holders={name: holder for name, holder in row["traits"] if holder},
        dimension_holders={name: holder for name, holder in row["dimensions"] if holder},
    )


def pin_models(store: Store, kind: str, models: Mapping[str, str | None]) -> None:
    """Make these the store's default models for a kind of judge. Those that are left out are no longer pinned."""
    prefix = "" if kind == DEFAULT_KIND else f"{kind}."
    store.write("catalog/remember", values={prefix + name: models.get(name) for name in MODEL_SETTINGS})


def _pinned_models(node: Mapping[str, str]) -> dict[str, dict[str, str]]:
    """Read what `pin_models` wrote: properties like `openai.model`, and for the default kind plain `model`."""
    pinned: dict[str, dict[str, str]] = {}
    for key, value in node.items():
        kind, _, name = key.rpartition(".")
        if name in MODEL_SETTINGS:
            pinned.setdefault(kind or DEFAULT_KIND, {})[name] = value
    return pinned


def remember_phrases(store: Store, phrases: str | None) -> None:
    """Record which list of filler phrases the stored signals follow."""
    store.write("catalog/remember", values={"phrases": phrases})


def set_formulas(writer: Store | Transaction, digests: Mapping[str, str | None]) -> None:
    """Record, by rubric, which formula its stored derived values follow. `None` has them computed again."""
    writer.write("catalog/set_derived", rubrics=[{"name": name, "derived": each} for name, each in digests.items()])


@dataclass(frozen=True, kw_only=True)
class ServerFacts:
    """Which Neo4j a store is on, and how many messages it holds."""

    version: str
    messages: int


def server_facts(store: Store) -> ServerFacts:
    """Ask the server about itself. This works on a database that holds no store, too."""
    return ServerFacts(**store.read("catalog/server")[0])


def freeze(rubric: Rubric) -> str:
    """Return a rubric's files as the one text that a store keeps."""
    return json.dumps(dict(rubric.files))


@lru_cache(maxsize=16)
def thaw(files: str) -> Rubric:
    """Return the rubric that `freeze` made this text of."""
    return parse_rubric(json.loads(files), "the stored rubric")


def version_of(rubric: Rubric) -> str:
    """Return the id of a wording: a hash of its files."""
    return digest(dict(rubric.files))


def save_version(store: Store, rubric: Rubric) -> str:
    """Keep a wording's files, and return its id."""
    store.write("catalog/save_version", id=version_of(rubric), name=rubric.name, files=freeze(rubric))
    return version_of(rubric)


def load_version(store: Store, version: str) -> Rubric:
    """Return the wording that was kept under this id."""
    (row,) = store.read("catalog/version", id=version)
    return thaw(row["files"])


def adopt(store: Store, catalog: Catalog, sourced: SourcedRubric) -> Catalog:
    """Put a wording in force, and return the new catalog. Derived values that it outdates are marked at once."""
    rubric, before = sourced.rubric, catalog.rubrics.get(sourced.rubric.name)
    if before and (before.files, before.origin) == (freeze(rubric), sourced.origin) and not catalog.conflicts(rubric):
        if next(iter(catalog.rubrics)) != rubric.name:
            store.write("catalog/touch", name=rubric.name)
        return catalog
    version = save_version(store, rubric)
    outdated = dict.fromkeys(each.rubric.name for each in catalog.adopting(sourced).out_of_date())

    def write(transaction: Transaction) -> None:
        transaction.write(
            "catalog/adopt",
            name=rubric.name,
            version=version,
            origin=sourced.origin,
            builtin_version=version if sourced.origin == BUILT_IN else None,
            dimensions=[{"name": each.name, "description": each.description} for each in rubric.dimensions],
            traits=_taxonomy(rubric),
        )
        set_formulas(transaction, outdated)

    store.transact(write)
    return read_catalog(store)


def _taxonomy(rubric: Rubric) -> list[dict[str, object]]:
    return [
        {
            "name": trait.name,
            "dimension": trait.dimension,
            "properties": {
                "type": trait.scale.type,
                "description": trait.description,
                "choices": list(trait.scale.choices) or None,
                "polarity": trait.polarity if trait.scale.is_numeric else None,
                "min": trait.scale.min if trait.scale.is_numeric else None,
                "max": trait.scale.max if trait.scale.is_numeric else None,
            },
            "was": trait.was,
            "indicators": [{"id": each.id, "description": each.description} for each in trait.indicators],
        }
        for trait in rubric.traits.values()
    ]


def _held_by(rubric: str, holders: Mapping[str, str]) -> frozenset[str]:
    return frozenset(name for name, holder in holders.items() if holder == rubric)

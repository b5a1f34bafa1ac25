"""What a store knows beyond its messages: its rubrics, who holds which name, and the models that it first used."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache

from traitgraph.errors import InputError
from traitgraph.hashing import digest
from traitgraph.rubric.derived import Derivation
from traitgraph.rubric.loading import parse_rubric
from traitgraph.rubric.model import Rubric
from traitgraph_graph.store import Store, Transaction

BUILT_IN = "built-in"


@dataclass(frozen=True)
class Sourced:
    """A rubric and where it came from: a path, or `BUILT_IN`."""

    rubric: Rubric
    origin: str


@dataclass(frozen=True, kw_only=True)
class Registered:
    name: str
    origin: str
    files: str
    builtin_files: str | None = None
    """The built-in wording that this store first used. An upgrade must not make its scores stale."""
    derived: str | None = None

    @property
    def rubric(self) -> Rubric:
        return thaw(self.files)


@dataclass(frozen=True, kw_only=True)
class Catalog:
    """Empty while there is no store."""

    store: Mapping[str, str] = field(default_factory=dict)
    rubrics: Mapping[str, Registered] = field(default_factory=dict)
    """The most recently used comes first."""
    trait_holders: Mapping[str, str] = field(default_factory=dict)
    dimension_holders: Mapping[str, str] = field(default_factory=dict)

    def derivations(self) -> list[Derivation]:
        return [
            Derivation(
                registered.rubric,
                traits=_held_by(name, self.trait_holders),
                dimensions=_held_by(name, self.dimension_holders),
            )
            for name, registered in self.rubrics.items()
        ]

    def out_of_date(self) -> list[Derivation]:
        """The rubrics whose stored derived values follow another formula."""
        return [each for each in self.derivations() if each.digest != self.rubrics[each.rubric.name].derived]

    def conflicts(self, rubric: Rubric) -> dict[str, str]:
        """The names that the rubric uses and another holds, each with its holder."""
        dimensions = {each.name: self.dimension_holders.get(each.name) for each in rubric.dimensions}
        traits = {name: self.trait_holders.get(name) for name in rubric.traits}
        held = [*dimensions.items(), *traits.items()]
        return {name: holder for name, holder in held if holder and holder != rubric.name}

    def refuse_conflicts(self, rubric: Rubric) -> None:
        if taken := self.conflicts(rubric):
            raise InputError(
                f"the rubric {rubric.name} uses names that belong to {' and '.join(sorted(set(taken.values())))} in "
                f"this store: {', '.join(taken)}.\nRename them, or pass --take-over to move the names to "
                f"{rubric.name}, which leaves their scores stale."
            )

    def adopting(self, sourced: Sourced) -> "Catalog":
        """The catalog as it would be with this wording in force."""
        rubric, before = sourced.rubric, self.rubrics.get(sourced.rubric.name)
        now = Registered(
            name=rubric.name, origin=sourced.origin, files=freeze(rubric), derived=before.derived if before else None
        )
        return replace(
            self,
            rubrics={**self.rubrics, rubric.name: now},
            trait_holders={**self.trait_holders, **dict.fromkeys(rubric.traits, rubric.name)},
            dimension_holders={**self.dimension_holders, **{each.name: rubric.name for each in rubric.dimensions}},
        )


def read_catalog(store: Store | None) -> Catalog:
    if store is None:
        return Catalog()
    (row,) = store.read("catalog/read")
    return Catalog(
        store=row["store"],
        rubrics={each["name"]: Registered(**each) for each in row["rubrics"]},
        trait_holders=dict(row["traits"]),
        dimension_holders=dict(row["dimensions"]),
    )


def freeze(rubric: Rubric) -> str:
    return json.dumps(dict(rubric.files))


@lru_cache(maxsize=16)
def thaw(files: str) -> Rubric:
    return parse_rubric(json.loads(files), "the stored rubric")


def version_of(rubric: Rubric) -> str:
    return digest(dict(rubric.files))


def save_version(store: Store, rubric: Rubric) -> str:
    store.write("catalog/save_version", id=version_of(rubric), name=rubric.name, files=freeze(rubric))
    return version_of(rubric)


def load_version(store: Store, version: str) -> Rubric:
    (row,) = store.read("catalog/version", id=version)
    return thaw(row["files"])


def adopt(store: Store, catalog: Catalog, sourced: Sourced) -> Catalog:
    """Put a wording in force. Derived values that it outdates are marked in the same transaction."""
    rubric, before = sourced.rubric, catalog.rubrics.get(sourced.rubric.name)
    if before and (before.files, before.origin) == (freeze(rubric), sourced.origin) and not catalog.conflicts(rubric):
        if next(iter(catalog.rubrics)) != rubric.name:
            store.write("catalog/touch", name=rubric.name)
        return catalog
    version = save_version(store, rubric)
    outdated = [{"name": each.rubric.name, "derived": None} for each in catalog.adopting(sourced).out_of_date()]

    def write(transaction: Transaction) -> None:
        transaction.run(
            "catalog/adopt",
            name=rubric.name,
            version=version,
            origin=sourced.origin,
            builtin_version=version if sourced.origin == BUILT_IN else None,
            dimensions=[{"name": each.name, "description": each.description} for each in rubric.dimensions],
            traits=_taxonomy(rubric),
        )
        transaction.run("catalog/set_derived", rubrics=outdated)

    store.transact(write)
    return read_catalog(store)


def _taxonomy(rubric: Rubric) -> list[dict[str, object]]:
    return [
        {
            "name": trait.name,
            "dimension": trait.dimension,
            "properties": {
                "polarity": trait.polarity,
                "description": trait.description,
                "min": trait.scale.min,
                "max": trait.scale.max,
            },
            "indicators": [{"id": each.id, "description": each.description} for each in trait.indicators],
        }
        for trait in rubric.traits.values()
    ]


def _held_by(rubric: str, holders: Mapping[str, str]) -> frozenset[str]:
    return frozenset(name for name, holder in holders.items() if holder == rubric)

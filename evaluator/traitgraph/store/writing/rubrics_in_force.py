"""Which wordings are in force and who holds which name, before and after a run, so that an undo can put that back."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace

from traitgraph.store.catalog import Catalog, SourcedRubric, adopt, load_version, read_catalog, version_of
from traitgraph_graph.store import Store


@dataclass(frozen=True, kw_only=True)
class Arrangement:
    """A part of the catalog. A name that nobody holds has `None`."""

    wordings: Mapping[str, list[str]]
    """By rubric, its version and its origin."""
    traits: Mapping[str, str | None]
    dimensions: Mapping[str, str | None]

    def as_in(self, catalog: Catalog) -> "Arrangement":
        """Return the same part of another catalog."""
        rubrics = (catalog.rubrics[name] for name in self.wordings)
        return Arrangement(
            wordings={each.name: [version_of(each.rubric), each.origin] for each in rubrics},
            traits={name: catalog.trait_holders.get(name) for name in self.traits},
            dimensions={name: catalog.dimension_holders.get(name) for name in self.dimensions},
        )


def change_between(before: Catalog, after: Catalog) -> str | None:
    """Return, for a run to keep, what changed for the rubrics that the store knew, if that touches derived values."""
    was = {each.rubric.name: each.digest for each in before.derivations()}
    touched = [each.rubric for each in after.derivations() if was.get(each.rubric.name, each.digest) != each.digest]
    if not touched:
        return None
    part = Arrangement(
        wordings={each.name: [] for each in touched},
        traits=dict.fromkeys(after.trait_holders),
        dimensions=dict.fromkeys(after.dimension_holders),
    )
    return json.dumps([asdict(part.as_in(each)) for each in (before, after)])


def arrangement_to_restore(store: Store, run: str, *, undone: bool) -> Arrangement | None:
    """Return what was in force before a run, or for a redo after it. `None` if a later run has changed it again."""
    (row,) = store.read("runs/arrangements", id=run)
    if row["arrangements"] is None:
        return None
    before, after = (Arrangement(**each) for each in json.loads(row["arrangements"]))
    now, wanted = (after, before) if undone else (before, after)
    return wanted if now.as_in(read_catalog(store)) == now else None


def put_in_force(store: Store, arrangement: Arrangement, *, free_dimensions: bool) -> Catalog:
    """Restore an arrangement, and return the new catalog. Only its holder can clear a dimension's values."""
    for version, origin in arrangement.wordings.values():
        adopt(store, read_catalog(store), SourcedRubric(load_version(store, version), origin))
    if not free_dimensions:
        arrangement = replace(arrangement, dimensions={name: by for name, by in arrangement.dimensions.items() if by})
    store.write("catalog/set_holders", traits=arrangement.traits, dimensions=arrangement.dimensions)
    return read_catalog(store)

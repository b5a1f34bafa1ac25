"""Finds the rubric that a path or a name stands for."""

from dataclasses import dataclass
from pathlib import Path

from traitgraph.errors import InputError, did_you_mean
from traitgraph.rubric.loading import BUILTIN_RUBRICS, load_builtin, load_rubric
from traitgraph.rubric.model import Rubric
from traitgraph.store.catalog import BUILT_IN, Catalog, SourcedRubric, thaw

DEFAULT_RUBRIC = "character"


@dataclass(frozen=True)
class RubricChoice:
    """A rubric as the user refers to it."""

    path_or_name: str | None
    """`None` leaves the choice to the store."""
    explicit: bool = False
    """Whether it was given for this command, and not by a setting."""

    def from_file(self) -> SourcedRubric | None:
        """Load the rubric if this is a path. A name that is also a file or folder is one, unless it is built in."""
        choice = self.path_or_name
        if choice is None or choice in BUILTIN_RUBRICS or (choice.isidentifier() and not Path(choice).exists()):
            return None
        path = Path(choice).expanduser()
        # Messages name the file as the user would.
        near = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
        return SourcedRubric(load_rubric(near), str(path.resolve()))

    def load(self, catalog: Catalog | None = None) -> Rubric:
        """Return the rubric. Without a catalog, a name can only be a built-in rubric's."""
        return (self.from_file() or rubric_named(self.path_or_name, catalog or Catalog())).rubric


def rubric_named(name: str | None, catalog: Catalog) -> SourcedRubric:
    """Return a built-in rubric or one that the store knows. With no name, the default or the store's latest."""
    if name is None:
        name = DEFAULT_RUBRIC if DEFAULT_RUBRIC in catalog.rubrics else next(iter(catalog.rubrics), DEFAULT_RUBRIC)
    elif name in BUILTIN_RUBRICS:
        return _built_in(name, catalog)
    stored = catalog.rubrics.get(name)
    if stored is None and name not in BUILTIN_RUBRICS:
        known = sorted({*BUILTIN_RUBRICS, *catalog.rubrics})
        advice = did_you_mean(name, known) or f" Give a path, or one of: {', '.join(known)}."
        raise InputError(f'there is no rubric "{name}".{advice}')
    if stored is None or stored.origin == BUILT_IN:
        return _built_in(name, catalog)
    # The wording last used, as it now stands in its file if that is still on this machine.
    if Path(stored.origin).exists() and (rubric := load_rubric(Path(stored.origin))).name == name:
        return SourcedRubric(rubric, stored.origin)
    return SourcedRubric(stored.rubric, stored.origin)


def _built_in(name: str, catalog: Catalog) -> SourcedRubric:
    kept = catalog.rubrics[name].builtin_files if name in catalog.rubrics else None
    return SourcedRubric(thaw(kept) if kept else load_builtin(name), BUILT_IN)

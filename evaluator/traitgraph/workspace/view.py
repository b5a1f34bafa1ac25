"""One command's look at a project: the rubric in force, and the store that it is about."""

from functools import cached_property

from traitgraph.rubric.model import Rubric
from traitgraph.store.catalog import Catalog, SourcedRubric, read_catalog
from traitgraph.store.runs import Run, list_runs
from traitgraph.workspace.connection import StoreConnection
from traitgraph.workspace.rubrics import RubricChoice, rubric_named
from traitgraph_graph.store import Store


class StoreView:
    """A rubric beside a store. Each part is read once, on first use, so make a new view for each command.

    A rubric's file is read at once, so that a mistake in it is reported before any server starts.
    """

    def __init__(self, connection: StoreConnection, choice: RubricChoice) -> None:
        self.root = connection.root
        self._connection = connection
        self._choice = choice
        self._from_file = choice.from_file()

    @property
    def is_rubric_chosen(self) -> bool:
        """Whether a flag or a setting names the rubric."""
        return self._choice.path_or_name is not None

    @cached_property
    def existing_store(self) -> Store | None:
        """The store, if there is one."""
        return self._connection.existing_store()

    @cached_property
    def store(self) -> Store:
        """The store. It is an error if there is none."""
        return self.existing_store or self._connection.required_store()

    @cached_property
    def catalog(self) -> Catalog:
        return read_catalog(self.existing_store)

    @cached_property
    def runs(self) -> list[Run]:
        """Newest first."""
        return list_runs(self.existing_store)

    @cached_property
    def sourced(self) -> SourcedRubric:
        """The rubric, and where it came from."""
        return self._from_file or rubric_named(self._choice.path_or_name, self.catalog)

    @property
    def rubric(self) -> Rubric:
        return self.sourced.rubric

"""The project's own folder, `.traitgraph`, which holds the private server's data, the spool and what judges learn."""

from dataclasses import dataclass
from pathlib import Path

from traitgraph.store.catalog import Catalog


@dataclass(frozen=True)
class Home:
    """Where that folder is. It is made only when something is to be kept in it."""

    path: Path

    def make(self) -> None:
        """Create the folder, and keep what it will hold out of git."""
        self.path.mkdir(parents=True, exist_ok=True)
        ignore = self.path / ".gitignore"
        if not ignore.exists():
            # TRAITGRAPH_HOME may name a folder that also holds other things.
            ignore.write_text("/.gitignore\n/neo4j/\n/spool/\n", encoding="utf-8")

    def spool_folder(self, catalog: Catalog) -> Path:
        """Return the folder for one store's spooled answers, so that they are never applied to another."""
        return self.path / "spool" / str(catalog.store_id)

    @property
    def lessons(self) -> Path:
        """The folder for what judges learn of their servers."""
        return self.path / "servers"

    @property
    def has_spooled_answers(self) -> bool:
        return any(self.path.glob("spool/*/*/"))

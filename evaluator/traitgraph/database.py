"""Looking after the database: what `traitgraph db` does."""

from dataclasses import dataclass, replace
from pathlib import Path

from traitgraph.errors import InputError, TraitgraphError
from traitgraph.store.catalog import pin_models, read_catalog, server_facts
from traitgraph.workspace.connection import StoreConnection
from traitgraph_graph.migrate import migrate, pending, shipped
from traitgraph_graph.server import backup, java

_OWN_TOOLS = "Use that server's own tools: `neo4j-admin database dump` and `load`, or Aura's snapshots."


@dataclass(frozen=True, kw_only=True)
class DatabaseStatus:
    """Where a store is, and whether its server is up."""

    private: bool
    exists: bool
    running: bool
    kept: bool = False
    """Whether the private server stays up when idle."""
    folder: Path | None = None
    uri: str | None = None
    version: str | None = None
    messages: int | None = None
    pending_migrations: tuple[str, ...] = ()


class Database:
    """Starts, stops, backs up and restores a project's database."""

    def __init__(self, connection: StoreConnection) -> None:
        self._connection = connection
        self._server = connection.server

    def start(self) -> None:
        """Start the private server, and keep it running until `stop`."""
        self._require_private("traitgraph neither starts nor stops it.")
        self._connection.start_server(keep=True)
        self._connection.store()

    def stop(self) -> bool:
        """Stop the private server, and say whether it was running. Its data stays."""
        self._connection.close()
        return self._server.stop()

    def unpin(self) -> dict[str, dict[str, str]]:
        """Forget the store's default models, and return them by kind of judge. The next to answer take their place."""
        store = self._connection.required_store()
        pinned = read_catalog(store).pinned_models
        for kind in pinned:
            pin_models(store, kind, {})
        return {kind: dict(models) for kind, models in pinned.items()}

    def status(self) -> DatabaseStatus:
        """Say where the store is and whether its server is up. This starts nothing."""
        found = DatabaseStatus(private=False, exists=True, running=True)
        if not self._connection.external:
            server, running = self._server, self._server.process() is not None
            kept = running and server.kept.exists()
            found = DatabaseStatus(private=True, exists=server.exists, running=running, kept=kept, folder=server.home)
        if not found.running:
            return found
        store = self._connection.database()
        due = tuple(each.name for each in pending(store))
        facts = server_facts(store)
        return replace(
            found, uri=str(store.address), pending_migrations=due, version=facts.version, messages=facts.messages
        )

    def variables(self) -> dict[str, str]:
        """Return the environment variables that another client needs, password included."""
        address = self._connection.external or self._connection.required_store().address
        values = {
            "NEO4J_URI": address.uri,
            "NEO4J_USERNAME": address.username,
            "NEO4J_PASSWORD": address.password,
            "NEO4J_DATABASE": address.database,
        }
        return {name: value for name, value in values.items() if value is not None}

    def migrate(self) -> list[str]:
        """Create the store or bring it up to date, and return the names of the migrations that were applied."""
        return [each.name for each in migrate(self._connection.database())]

    def browse(self) -> str:
        """Serve Neo4j Browser on the private server, and return its address."""
        self._require_private("Open that server's own Browser, usually on port 7474.")
        self._require_existing()
        if not (self._server.ports and self._server.ports.http):
            self._refuse_clients()
        self._connection.start_server(keep=self._server.kept.exists(), browser=True)
        assert self._server.ports
        return self._server.ports.browser_url

    def backup(self, file: str | Path, *, overwrite: bool = False) -> None:
        """Write the private server's whole store to a file, as a Neo4j dump. The server is stopped meanwhile."""
        self._require_private(_OWN_TOOLS)
        self._require_existing()
        file, server = Path(file), self._server
        if file.exists() and not overwrite:
            raise InputError(f"{file} exists already. Choose another name, or pass --force.")
        if not file.parent.is_dir():
            raise InputError(f"there is no folder {file.parent}.")
        with server.lock:
            was_running, kept = server.process() is not None, server.kept.exists()
            # Starting recovers from a crash and saves any answers that wait on disk. A dump needs both.
            self._connection.required_store()
            self._refuse_clients()
            server.stop()
            try:
                backup.dump(server, file)
            finally:
                if was_running:
                    server.start(keep=kept)

    @property
    def would_replace(self) -> bool:
        """Whether `restore` would replace a store."""
        return not self._connection.external and self._server.exists

    def restore(self, file: str | Path, *, overwrite: bool = False) -> None:
        """Make a dump the private server's store. If it cannot be loaded, the old store stays."""
        self._require_private(_OWN_TOOLS)
        if not Path(file).is_file():
            raise InputError(f"there is no file {file}.")
        if self.would_replace and not overwrite:
            raise InputError("there is a store here already, so nothing was restored.")
        self._refuse_clients()
        self._connection.home.make()
        kept = self._server.kept.exists()

        def verify() -> None:
            self._server.start(keep=kept)
            if len(pending(self._connection.database())) == len(shipped()):
                raise InputError(f"{file} is a Neo4j dump with no traitgraph store in it. Nothing was replaced.")

        backup.load(self._server, Path(file), verify)

    def _require_private(self, advice: str) -> None:
        if external := self._connection.external:
            raise InputError(f"NEO4J_URI names the server at {external}, which is not the private one. {advice}")

    def _require_existing(self) -> None:
        if not self._server.exists:
            self._connection.required_store()

    def _refuse_clients(self) -> None:
        self._connection.close()
        if (process := self._server.process()) and java.has_clients(process):
            raise TraitgraphError(
                "another program is connected to the private server, which would have to stop. "
                "Let it finish, or run `traitgraph db stop` first."
            )

"""Looking after the database: what `traitgraph db` does."""

from dataclasses import dataclass, replace
from pathlib import Path

from traitgraph.errors import InputError, TraitgraphError
from traitgraph.store.catalog import pin_models, read_catalog, server_facts
from traitgraph.store.leases import live_leases
from traitgraph.workspace.connection import StoreConnection
from traitgraph_graph.backup import write_backup
from traitgraph_graph.backup_file import checked_schema, is_backup
from traitgraph_graph.migrate import migrate, pending, shipped
from traitgraph_graph.restore import restore_backup
from traitgraph_graph.server import java
from traitgraph_graph.server.replacing import replace_with_backup, replace_with_dump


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
        """Say where the store is and whether its server is up, or raise why it has failed. This starts nothing."""
        found = DatabaseStatus(private=False, exists=True, running=True)
        if not self._connection.external:
            self._server.raise_if_failed()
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
        applied = [each.name for each in migrate(self._connection.database())]
        # Opening the store does the part that Cypher cannot.
        self._connection.store()
        return applied

    def browse(self) -> str:
        """Serve Neo4j Browser on the private server, and return its address. The page can reach no other host."""
        self._require_private("Open that server's own Browser, usually on port 7474.")
        self._require_existing()
        if not (self._server.ports and self._server.ports.http):
            self._refuse_clients()
        self._connection.start_server(keep=self._server.kept.exists(), browser=True)
        assert self._server.ports
        return self._server.ports.browser_url

    def backup(self, file: str | Path, *, overwrite: bool = False) -> None:
        """Write the store, with all its history, to a file that holds nothing that was deleted.

        From the private server that is every node, and from any other only traitgraph's.
        """
        file = Path(file)
        if file.exists() and not overwrite:
            raise InputError(f"{file} exists already. Choose another name, or pass --force.")
        if not file.parent.is_dir():
            raise InputError(f"there is no folder {file.parent}.")
        write_backup(self._connection.required_store(), file, everything=not self._connection.external)

    @property
    def would_replace(self) -> bool:
        """Whether `restore` would replace a store."""
        if self._connection.external:
            return len(pending(self._connection.database())) < len(shipped())
        return self._server.exists

    def restore(self, file: str | Path, *, overwrite: bool = False) -> None:
        """Make a backup the store. If it cannot be loaded, the old store stays.

        The private server also takes a Neo4j dump, which is what earlier releases wrote.
        """
        file = Path(file)
        if not file.is_file():
            raise InputError(f"there is no file {file}.")
        if self.would_replace and not overwrite:
            raise InputError("there is a store here already, so nothing was restored.")
        if self._connection.external:
            self._restore_to_external(file)
        else:
            self._restore_to_private(file)

    def _restore_to_external(self, file: Path) -> None:
        if not is_backup(file):
            raise InputError(
                f"{file} is not a traitgraph backup, so nothing was restored. If it is a Neo4j dump, restore it in an "
                "empty folder with NEO4J_URI unset, and run `traitgraph db backup` there. Any server takes that file."
            )
        schema, store = checked_schema(file), self._connection.database()
        if leases := live_leases(store):
            raise TraitgraphError(
                f"run {leases[0].run} is at work on the store, so nothing was restored. Let it finish, then try again."
            )
        try:
            restore_backup(store, file, schema, everything=False)
        finally:
            self._connection.close()
        self._connection.store()

    def _restore_to_private(self, file: Path) -> None:
        self._refuse_clients()
        self._connection.home.make()
        kept = self._server.kept.exists()

        def verify_dump() -> None:
            self._server.start(keep=kept)
            if len(pending(self._connection.database())) == len(shipped()):
                raise InputError(f"{file} is a Neo4j dump with no traitgraph store in it. Nothing was replaced.")

        if is_backup(file):
            replace_with_backup(self._server, file)
            self._server.start(keep=kept)
        else:
            replace_with_dump(self._server, file, verify_dump)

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

"""Reaches the store: on the server that the environment names, else on the private one."""

import logging
import threading
from pathlib import Path

from traitgraph.errors import InputError
from traitgraph.progress import OnProgress
from traitgraph.settings import HOME, Environment, revealed
from traitgraph.store.catalog import read_catalog
from traitgraph.store.writing.recorder import recover
from traitgraph.store.writing.upgrading import finish_what_is_left
from traitgraph.workspace.home import Home
from traitgraph_graph.address import Address
from traitgraph_graph.errors import DiskFull
from traitgraph_graph.migrate import migrate, pending, shipped
from traitgraph_graph.restore import settle_restore
from traitgraph_graph.server.download import Distribution
from traitgraph_graph.server.private import PrivateServer
from traitgraph_graph.store import Store

log = logging.getLogger("traitgraph")


class StoreConnection:
    """The way to one project's store. Nothing is started, opened or created until it is asked for."""

    def __init__(self, root: Path, environment: Environment, *, idle_minutes: float, on_progress: OnProgress) -> None:
        self.home = Home((environment.traitgraph_home or root / HOME).expanduser().resolve())
        self.external = _external_address(environment)
        """The server that `NEO4J_URI` names, if it names one."""
        distribution = Distribution(
            cache=environment.traitgraph_cache.expanduser().resolve(),
            mirror=environment.traitgraph_maven_mirror,
            ca_bundle=environment.ca_bundle,
            java_options=tuple(environment.traitgraph_java_options.split()),
        )
        self.server = PrivateServer(self.home.path, distribution, idle_minutes=idle_minutes, on_progress=on_progress)
        self.root, self._on_progress = root, on_progress
        self._database: Store | None = None
        self._migrated = False
        self._opening = threading.RLock()
        """Held while the connection is opened or closed, as the web app's threads share one."""

    def close(self) -> None:
        """Close the connection. The next call that needs one opens it again."""
        with self._opening:
            if self._database:
                self._database.close()
            self._database, self._migrated = None, False

    def start_server(self, *, keep: bool = False, browser: bool = False) -> Address:
        """Start the private server if it is not running, and return its address."""
        if not self.server.exists:
            log.info("Creating a store in %s", self.home.path)
            self.home.make()
        return self.server.start(keep=keep, browser=browser)

    def database(self) -> Store:
        """Return a connection to the database, whether or not it holds a store."""
        with self._opening:
            if self._database and not self.external and (self._database.has_failed or not self.server.process()):
                self.close()
            if not self._database:
                self._database = Store(self.external) if self.external else self.server.connect(self.start_server())
            settle_restore(self._database)
            return self._database

    def store(self) -> Store:
        """Return the store: created and migrated if need be, and holding every answer that was paid for."""
        store = self._migrated_store()
        self._save_spooled_answers(store)
        return store

    def _migrated_store(self) -> Store:
        store = self.database()
        if not self._migrated:
            if len(migrate(store)) == len(shipped()) and self.external:
                log.info("Creating a store in the database at %s", self.external)
            finish_what_is_left(store, self._on_progress)
            self._migrated = True
        return store

    def _save_spooled_answers(self, store: Store) -> None:
        if self.home.has_spooled_answers:
            catalog = read_catalog(store)
            recover(store, self.home.spool_folder(catalog), catalog.derivations())

    def existing_store(self) -> Store | None:
        """Return the store if there is one. For commands that only read, and must not create it."""
        if not self._migrated:
            if not (self.external or self.server.exists):
                return None
            if len(pending(self.database())) == len(shipped()):
                return None
        store = self._migrated_store()
        try:
            self._save_spooled_answers(store)
        except DiskFull:
            # Reading needs no room, and a command that goes on to write is refused there.
            log.warning("The disk is nearly full, so some paid answers still wait in %s, unstored.", self.home.path)
        return store

    def required_store(self) -> Store:
        """Return the store, or raise an error that says how to make one."""
        if store := self.existing_store():
            return store
        raise InputError(f"there is no store in {self.external or self.root} yet. `traitgraph ingest FILE` makes one.")


def _external_address(environment: Environment) -> Address | None:
    if environment.neo4j_uri is None:
        return None
    return Address(
        uri=environment.neo4j_uri,
        username=environment.neo4j_username,
        password=revealed(environment.neo4j_password),
        database=environment.neo4j_database,
    )

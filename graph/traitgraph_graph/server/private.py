"""The server that starts by itself, with its data in one folder."""

import logging
import os
import secrets
import shutil
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import psutil
from filelock import FileLock

from traitgraph_graph.address import Address
from traitgraph_graph.errors import DatabaseFailed, StoreError, Unreachable
from traitgraph_graph.room import MB, require_room
from traitgraph_graph.server import java
from traitgraph_graph.server.configuration import (
    PAGE_CACHE_BYTES,
    Ports,
    has_page_policy,
    read_ports,
    write_configuration,
)
from traitgraph_graph.server.download import Distribution
from traitgraph_graph.server.torn_log import cut_torn_ends

if TYPE_CHECKING:
    from traitgraph_graph.store import Store

log = logging.getLogger("traitgraph")

DATABASE = "neo4j"
ROOM_TO_WRITE = 100 * MB
"""Enough for the transactions that are under way, which are a few megabytes each, and for the answers in flight."""
_START_TRIES = 3


class PrivateServer:
    """A Neo4j server that traitgraph starts and stops itself, with its files under `home/neo4j`."""

    def __init__(
        self,
        home: Path,
        distribution: Distribution,
        *,
        idle_minutes: float = 30,
        on_progress: Callable[[str, int, int], None] = lambda task, done, total: None,
    ) -> None:
        self.home = home.resolve() / "neo4j"
        self.distribution = distribution
        self._idle_minutes = idle_minutes
        self.on_progress = on_progress
        self._configuration = self.home / "conf" / "neo4j.conf"
        self.password_file = self.home / "password"
        # Present from before the very first start until it has succeeded. Until then the data is nobody's.
        self.unborn = self.home / "first-start"
        self.data = self.home / "data"
        self.replaced = self.home / "data-before-restore"
        self.failure_note = self.home / "why-it-did-not-start"
        self._staging_folder = self.home / "restoring"
        self.torn_ends = self.home / "torn-log-ends"
        self.kept = self.home / "keep-running"
        self.last_used = self.home / "last-used"
        self.lock = FileLock(self.home / "server.lock")
        self._process: psutil.Process | None = None

    @property
    def exists(self) -> bool:
        """Whether there is any data, counting data that an unfinished restore set aside."""
        return self.data.exists() or self.replaced.exists()

    @property
    def ports(self) -> Ports | None:
        return read_ports(self._configuration)

    def process(self) -> psutil.Process | None:
        """Return the server's process, if it is running."""
        # Looking through every process takes longer than a query, and a long-lived client asks before each.
        if not (self._process and java.alive(self._process)):
            self._process = java.find(self.home)
        return self._process

    @property
    def serves_browser(self) -> bool:
        """Whether the last start turned Neo4j Browser on, with the policy that keeps it from other hosts."""
        return bool(self.ports and self.ports.http) and has_page_policy(self._configuration)

    def start(self, *, keep: bool = False, browser: bool = False) -> Address:
        """Return once the server answers, starting it if need be. With `keep` it does not stop when idle.

        A server whose database has failed is restarted, and a log with a torn end is repaired.
        """
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self.lock:
            self.last_used.touch()
            # A restore holds the lock throughout. So unless this start is part of one, that restore was killed.
            if self._staging_folder.exists() and self.lock.lock_counter == 1:
                self.discard_staging()
            if self.process():
                keep, browser = keep or self.kept.exists(), browser or bool(self.ports and self.ports.http)
                # A web port that an earlier release opened serves a page that contacts other hosts.
                if browser and not self.serves_browser:
                    self.stop()
            if not self._found_answering():
                self._launch_and_repair(browser=browser)
            self.unborn.unlink(missing_ok=True)
            self.failure_note.unlink(missing_ok=True)
            if keep:
                self.kept.touch()
            return self._address()

    def connect(self, address: Address) -> "Store":
        """Return a connection that refuses to write once the server's disk is nearly full."""
        from traitgraph_graph.store import Store

        return Store(address, before_write=self.require_room_to_write)

    def require_room_to_write(self) -> None:
        """Raise `DiskFull` unless there is room for more transactions, and for the pages that wait in memory."""
        logged = 0
        for file in (self.data / "transactions" / DATABASE).glob("*"):
            with suppress(FileNotFoundError):
                logged += file.stat().st_size
        # Those pages are written at the next checkpoint. They take less room than their log, and fit in the cache.
        require_room(self.home, ROOM_TO_WRITE + min(logged, PAGE_CACHE_BYTES))

    def raise_if_failed(self) -> None:
        """Raise why the running database has failed, or why the last start did. This starts and stops nothing."""
        if self.process():
            with suppress(Unreachable):
                self.connect(self._address()).close()
        elif self.failure_note.exists() and (note := self.failure_note.read_text(encoding="utf-8")):
            raise StoreError(f"at the last try, {note}")

    def stop(self) -> bool:
        """Stop the server, and return whether there was one to stop."""
        if not self.home.exists():
            return False
        with self.lock:
            self.kept.unlink(missing_ok=True)
            process = self.process()
            if process:
                java.stop(process, gently=not self._has_failed())
            return process is not None

    def discard_staging(self) -> "PrivateServer":
        """Stop and remove the second server that a restore builds its data in, and return it."""
        staging = PrivateServer(self._staging_folder, self.distribution, idle_minutes=1, on_progress=self.on_progress)
        if process := staging.process():
            java.stop(process, gently=False)
        shutil.rmtree(self._staging_folder, ignore_errors=True)
        return staging

    def configure(self, *, browser: bool) -> None:
        """Write the stopped server's configuration."""
        write_configuration(self._configuration, version=self.distribution.version, browser=browser)

    def admin(self, *arguments: str) -> None:
        """Run `neo4j-admin` on the stopped server."""
        self.distribution.fetch(self.on_progress)
        java.run_admin(self.distribution, self.home, *arguments)

    def take_back_replaced(self) -> None:
        """Put back the data that a restore set aside, if none has taken its place.

        It is needed after a restore that failed, or was killed between its two renames.
        """
        if self.replaced.exists() and not self.data.exists():
            self.replaced.rename(self.data)

    def ensure_password(self) -> str:
        """Return the server's password, first saving a random one in a private file if there is none."""
        if not (self.password_file.exists() and self.password_file.stat().st_size):
            with open(self.password_file, "w", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                file.write(secrets.token_hex(16))
        return self.password_file.read_text(encoding="utf-8").strip()

    def _has_failed(self) -> bool:
        try:
            self.raise_if_failed()
        except StoreError as error:
            return isinstance(error, DatabaseFailed)
        return False

    def _found_answering(self) -> bool:
        """Return whether a server is running and answers. One whose database has failed is ended."""
        process = self.process()
        try:
            return process is not None and self._answers(process)
        except DatabaseFailed as failure:
            log.warning("The private database has failed (%s), so its server is restarted.", failure.cause)
            return False

    def _launch_and_repair(self, *, browser: bool) -> None:
        """Start a server. If it fails, cut any torn end off its log and try once more."""
        cause = self._try_launch(browser=browser)
        if cause:
            self.require_room_to_write()
            if copies := cut_torn_ends(self.data, self.torn_ends):
                log.warning("Cut a torn end, with no commit in it, off the log. A copy is in %s.", copies[0].parent)
                cause = self._try_launch(browser=browser)
        if cause:
            note = (
                f"the private Neo4j server did not start: {cause}\nIts data is kept, and its logs are in {self.home}. "
                "If the data is damaged, `traitgraph db restore FILE` replaces it with a backup."
            )
            with suppress(OSError):
                self.failure_note.write_text(note, encoding="utf-8")
            raise StoreError(note)

    def _try_launch(self, *, browser: bool) -> str | None:
        """Start a server, and return why it failed, if it did. A server that failed is not left running."""
        for _ in range(_START_TRIES):
            try:
                if self._answers(self._launch(browser=browser)):
                    return None
            except DatabaseFailed as failure:
                return failure.cause
            # Worth another try: a port that was taken at the last moment.
            if "already in use" not in self._last_words():
                break
        return f"{self.home / 'console.log'} ends:\n{self._cause()}"

    def _launch(self, *, browser: bool) -> psutil.Process:
        self.take_back_replaced()
        if self.unborn.exists() or not self.exists:
            self.require_room_to_write()
        require_room(self.home)
        self.distribution.fetch(self.on_progress)
        if orphan := java.find(self.home, admin=True):
            java.stop(orphan)
        self.configure(browser=browser)
        if self.unborn.exists() or not self.exists:
            self._prepare_first_start()
        log.info("Starting the private Neo4j server, which takes about ten seconds.")
        self.kept.unlink(missing_ok=True)
        # The watchdog goes first and waits for our lock, so that no kill can leave a server without one.
        watchdog = ["-m", "traitgraph_graph.server.watchdog", str(self.home.parent), str(self._idle_minutes)]
        java.detach([sys.executable, *watchdog], self.home)
        return java.start_server(self.distribution, self.home)

    def _prepare_first_start(self) -> None:
        self.unborn.touch()
        shutil.rmtree(self.data, ignore_errors=True)
        self.admin("dbms", "set-initial-password", self.ensure_password())

    def _address(self) -> Address:
        ports = self.ports
        if ports is None or not self.password_file.exists():
            raise StoreError(
                f"{self.password_file if ports else self._configuration} is gone. Put it back from a copy."
            )
        password = self.password_file.read_text(encoding="utf-8").strip()
        return Address(uri=ports.bolt_uri, password=password, database=DATABASE)

    def _answers(self, process: psutil.Process) -> bool:
        """Wait until the server answers or its process ends, and return whether it answered.

        The wait is on the process and not on a timer: recovery after a crash can take minutes. If the database has
        failed, the server is ended and `DatabaseFailed` is raised.
        """
        while java.alive(process):
            try:
                self.connect(self._address()).close()
            except Unreachable:
                time.sleep(0.2)
            except DatabaseFailed:
                java.stop(process, gently=False)
                raise
            else:
                return True
        return False

    def _last_words(self) -> str:
        return (self.home / "console.log").read_text(encoding="utf-8", errors="replace")

    def _cause(self) -> str:
        lines = [line for line in self._last_words().splitlines() if not line.startswith("\t")]
        return "\n".join(line[:300] for line in lines[-4:])

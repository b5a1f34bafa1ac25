"""The server that starts by itself, with its data in one folder."""

import logging
import os
import secrets
import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path

import psutil
from filelock import FileLock

from traitgraph_graph.address import Address
from traitgraph_graph.errors import StoreError, Unreachable
from traitgraph_graph.server import java
from traitgraph_graph.server.configuration import Ports, read_ports, write_configuration
from traitgraph_graph.server.download import Distribution

log = logging.getLogger("traitgraph")

DATABASE = "neo4j"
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
        self._password = self.home / "password"
        # Present from before the very first start until it has succeeded. Until then the data is nobody's.
        self.unborn = self.home / "first-start"
        self.data = self.home / "data"
        self.replaced = self.home / "data-before-restore"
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

    def start(self, *, keep: bool = False, browser: bool = False) -> Address:
        """Return once the server answers, starting it if need be. With `keep` it does not stop when idle."""
        self.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self.lock:
            self.last_used.touch()
            process = self.process()
            if process and browser and not (self.ports and self.ports.http):
                java.stop(process)
                process = None
            for _ in range(_START_TRIES):
                if self._answers(process or self._launch(browser=browser)):
                    self.unborn.unlink(missing_ok=True)
                    if keep:
                        self.kept.touch()
                    return self._address()
                # Worth another try: a server that was found on its way out, or a port taken at the last moment.
                if not process and "already in use" not in self._last_words():
                    break
                process = None
        raise StoreError(f"the private Neo4j server did not start. {self.home / 'console.log'} ends:\n{self._cause()}")

    def stop(self) -> bool:
        """Stop the server, and return whether there was one to stop."""
        if not self.home.exists():
            return False
        with self.lock:
            self.kept.unlink(missing_ok=True)
            process = self.process()
            if process:
                java.stop(process)
            return process is not None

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
        if not (self._password.exists() and self._password.stat().st_size):
            with open(self._password, "w", opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                file.write(secrets.token_hex(16))
        return self._password.read_text(encoding="utf-8").strip()

    def _launch(self, *, browser: bool) -> psutil.Process:
        self.take_back_replaced()
        self.distribution.fetch(self.on_progress)
        if orphan := java.find(self.home, admin=True):
            java.stop(orphan)
        write_configuration(self._configuration, version=self.distribution.version, browser=browser)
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
        if ports is None or not self._password.exists():
            raise StoreError(f"{self._password if ports else self._configuration} is gone. Put it back from a copy.")
        password = self._password.read_text(encoding="utf-8").strip()
        return Address(uri=ports.bolt_uri, password=password, database=DATABASE)

    def _answers(self, process: psutil.Process) -> bool:
        """Wait until the server answers or its process ends, and return whether it answered.

        The wait is on the process and not on a timer: recovery after a crash can take minutes.
        """
        from traitgraph_graph.store import Store

        while java.alive(process):
            try:
                Store(self._address()).close()
            except Unreachable:
                time.sleep(0.2)
            else:
                return True
        return False

    def _last_words(self) -> str:
        return (self.home / "console.log").read_text(encoding="utf-8", errors="replace")

    def _cause(self) -> str:
        lines = [line for line in self._last_words().splitlines() if not line.startswith("\t")]
        return "\n".join(line[:300] for line in lines[-4:])

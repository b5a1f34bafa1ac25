"""The private server's store as one file, through Neo4j's own dump and load."""

import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path

from traitgraph_graph.server import java
from traitgraph_graph.server.configuration import write_configuration
from traitgraph_graph.server.private import DATABASE, PrivateServer

_DUMP = f"{DATABASE}.dump"


def dump(server: PrivateServer, file: Path) -> None:
    """Write the server's store to `file`, which only its owner can read.

    The server must have been stopped cleanly. The file appears whole or not at all.
    """
    with tempfile.TemporaryDirectory(dir=file.parent, prefix=".traitgraph-") as folder:
        server.admin("database", "dump", DATABASE, f"--to-path={Path(folder).resolve()}")
        written = Path(folder, _DUMP)
        written.chmod(0o600)
        written.replace(file)


def load(server: PrivateServer, file: Path, verify: Callable[[], None]) -> None:
    """Replace the server's store with the dump in `file`.

    The dump is loaded beside the old data, which goes only once `verify` has accepted the new.
    """
    server.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    server.distribution.fetch(server.on_progress)
    with server.lock:
        staging = server.home / "restoring"
        shutil.rmtree(staging, ignore_errors=True)
        try:
            write_configuration(staging / "conf" / "neo4j.conf", version=server.distribution.version, browser=False)
            shutil.copyfile(file, staging / _DUMP)
            java.run_admin(server.distribution, staging, "database", "load", DATABASE, f"--from-path={staging}")
            java.run_admin(server.distribution, staging, "dbms", "set-initial-password", server.ensure_password())
            _swap_in(server, staging / "data", verify)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def _swap_in(server: PrivateServer, data: Path, verify: Callable[[], None]) -> None:
    server.stop()
    server.take_back_replaced()
    shutil.rmtree(server.replaced, ignore_errors=True)
    if server.exists:
        server.data.rename(server.replaced)
    server.unborn.unlink(missing_ok=True)
    data.rename(server.data)
    try:
        verify()
    except BaseException:
        server.stop()
        server.data.rename(data)
        server.take_back_replaced()
        raise
    shutil.rmtree(server.replaced, ignore_errors=True)

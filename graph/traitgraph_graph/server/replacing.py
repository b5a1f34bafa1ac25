"""Replace the private server's data with a backup or a Neo4j dump, by building the new data beside the old."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from traitgraph_graph.backup_file import checked_schema
from traitgraph_graph.migrate import migrate
from traitgraph_graph.restore import restore_backup
from traitgraph_graph.room import require_room
from traitgraph_graph.server.private import DATABASE, ROOM_TO_WRITE, PrivateServer


def replace_with_backup(server: PrivateServer, file: Path) -> None:
    """Make a backup the server's store, and leave the server stopped.

    A second server loads it, so this works even if the old store no longer starts.
    """
    schema = checked_schema(file)
    with _staging_for(server) as staging:
        with closing(staging.connect(staging.start())) as store:
            restore_backup(store, file, schema, everything=True)
            migrate(store)
        staging.stop()
        _swap_in(server, staging.data, verify=lambda: None)


def replace_with_dump(server: PrivateServer, file: Path, verify: Callable[[], None]) -> None:
    """Make a Neo4j dump the server's store. The old data goes only once `verify` has accepted the new."""
    with _staging_for(server) as staging:
        require_room(staging.home, ROOM_TO_WRITE + file.stat().st_size)
        staging.configure(browser=False)
        shutil.copyfile(file, staging.home / f"{DATABASE}.dump")
        staging.admin("database", "load", DATABASE, f"--from-path={staging.home}")
        staging.admin("dbms", "set-initial-password", staging.ensure_password())
        _swap_in(server, staging.data, verify)


@contextmanager
def _staging_for(server: PrivateServer) -> Iterator[PrivateServer]:
    """Yield an empty, stopped server with the same password, in a folder that is removed afterwards."""
    server.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with server.lock:
        staging = server.discard_staging()
        try:
            staging.home.mkdir(mode=0o700, parents=True)
            server.ensure_password()
            shutil.copy(server.password_file, staging.password_file)
            yield staging
        finally:
            server.discard_staging()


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
    server.failure_note.unlink(missing_ok=True)
    shutil.rmtree(server.torn_ends, ignore_errors=True)  # They may hold text that has since been deleted.
    if server.replaced.exists():
        # One rename, so that a kill cannot leave half of the old data where it might be taken back.
        server.replaced.rename(data)

"""A small process that stops a private server once nobody has used it for a while."""

import sys
import time
from pathlib import Path

from traitgraph_graph.server import java
from traitgraph_graph.server.download import Distribution
from traitgraph_graph.server.private import PrivateServer


def watch(server: PrivateServer, idle_seconds: float) -> None:
    with server.lock:
        process = server.process()
    while process and java.alive(process):
        time.sleep(min(2, idle_seconds / 4))
        if not server.last_used.exists():
            java.stop(process)  # Its folder was deleted, so no command could stop it any more.
            return
        if java.has_clients(process):
            server.last_used.touch()
        # Under the lock, so that a command cannot be handed a server that is about to stop.
        with server.lock:
            if not server.kept.exists() and time.time() - server.last_used.stat().st_mtime > idle_seconds:
                java.stop(process)


if __name__ == "__main__":
    home, idle_minutes = Path(sys.argv[1]), float(sys.argv[2])
    watch(PrivateServer(home, Distribution(cache=home)), idle_minutes * 60)

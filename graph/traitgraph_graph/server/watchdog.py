"""A small process that stops a private server once nobody has used it for a while."""

import os
import sys
import time
from pathlib import Path

from filelock import Timeout

from traitgraph_graph.server import java
from traitgraph_graph.server.download import Distribution
from traitgraph_graph.server.private import PrivateServer


def watch(server: PrivateServer, idle_seconds: float) -> None:
    """Stop the server once it has been idle for `idle_seconds`, and return when it has ended.

    Past its first wait it writes no new file while the server is in use, as the folder may be on its way out.
    """

    def is_idle() -> bool:
        return time.time() - server.last_used.stat().st_mtime > idle_seconds and not server.kept.exists()

    with server.lock:
        process = server.process()
    while process and java.alive(process):
        try:
            if java.has_clients(process):
                os.utime(server.last_used)
            if is_idle():
                # Under the lock, so that a command cannot be handed a server that is about to stop.
                with server.lock.acquire(blocking=False):
                    if is_idle():
                        server.stop()
        except FileNotFoundError:
            java.stop(process)  # Its folder was deleted, so no command could stop it any more.
        except Timeout:
            pass
        time.sleep(min(2, idle_seconds / 4))


if __name__ == "__main__":
    home, idle_minutes = Path(sys.argv[1]), float(sys.argv[2])
    watch(PrivateServer(home, Distribution(cache=home)), idle_minutes * 60)

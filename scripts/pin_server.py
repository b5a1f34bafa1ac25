"""Print the list of jars, with their SHA-256 sums, that make up a Neo4j server.

    python scripts/pin_server.py 2026.08.1 > graph/traitgraph_graph/server/jars/2026.08.1.txt

Resolving takes minutes, which is why users get the finished list.
"""

import hashlib
import sys
import tempfile
from pathlib import Path

import jgo

BROWSER = "org.neo4j.client:neo4j-browser:5.24.0"


def main(version: str) -> None:
    repository = Path.home() / ".m2" / "repository"
    with tempfile.TemporaryDirectory() as cache:
        # `classpath` holds only the few jars that are not modules.
        names = {
            jar.name
            for coordinates in (f"org.neo4j:neo4j:{version}!", f"{BROWSER}!")
            for jar in jgo.build(coordinates, cache_dir=Path(cache)).all_jars
            if coordinates.startswith("org.neo4j:") or jar.name.startswith("neo4j-browser")
        }
    found = {jar.name: jar for jar in repository.rglob("*.jar") if jar.name in names}
    for name in sorted(names):
        body = found[name].read_bytes()
        print(hashlib.sha256(body).hexdigest(), len(body), found[name].relative_to(repository).as_posix())


if __name__ == "__main__":
    main(sys.argv[1])

"""Fetch the server's jars into the user's cache, each checked against a pinned SHA-256 sum."""

import hashlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from traitgraph_graph.errors import StoreError
from traitgraph_graph.whole_file import written_whole

if TYPE_CHECKING:
    import requests

VERSION = "2026.08.1"
_AT_ONCE = 8


@dataclass(frozen=True)
class Jar:
    """One of the server's jars: its pinned checksum and size, and its path in a Maven repository."""

    sha256: str
    size: int
    path: str

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


@dataclass(frozen=True, kw_only=True)
class Distribution:
    """One version of Neo4j Community, where to get and keep it, and how to run it."""

    cache: Path
    version: str = VERSION
    mirror: str | None = None
    ca_bundle: str | None = None
    java_options: tuple[str, ...] = ()

    @property
    def folder(self) -> Path:
        return self.cache / f"neo4j-{self.version}"

    def jars(self) -> list[Jar]:
        """Return the pinned list of this version's jars."""
        listing = (files("traitgraph_graph.server") / "jars" / f"{self.version}.txt").read_text(encoding="utf-8")
        return [Jar(sha256, int(size), path) for sha256, size, path in map(str.split, listing.splitlines())]

    def fetch(self, on_progress: Callable[[str, int, int], None]) -> None:
        """Download what the cache lacks. A download that was cut short keeps its finished jars."""
        if not self._missing():
            return
        self.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(self.folder / "download.lock"), self._session() as session:
            for left_by_a_kill in self.folder.glob("*.part"):
                left_by_a_kill.unlink()
            missing = self._missing()
            total, done = sum(jar.size for jar in missing), 0
            pool = ThreadPoolExecutor(_AT_ONCE)
            try:
                for finished in as_completed([pool.submit(self._fetch_one, session, jar) for jar in missing]):
                    done += finished.result().size
                    on_progress(f"Downloading Neo4j {self.version} (MB)", done // 10**6, total // 10**6)
            finally:
                pool.shutdown(cancel_futures=True)

    def _missing(self) -> list[Jar]:
        sizes = {file.name: file.stat().st_size for file in self.folder.glob("*.jar")}
        return [jar for jar in self.jars() if sizes.get(jar.name) != jar.size]

    def _session(self) -> "requests.Session":
        import requests
        from requests.adapters import HTTPAdapter, Retry

        retry = Retry(total=6, connect=1, backoff_factor=0.5, status_forcelist=(429, 500, 502, 503, 504))
        session = requests.Session()
        for scheme in ("http://", "https://"):
            session.mount(scheme, HTTPAdapter(max_retries=retry, pool_maxsize=_AT_ONCE))
        session.verify = self.ca_bundle or True
        return session

    def _fetch_one(self, session: "requests.Session", jar: Jar) -> Jar:
        from jgo.constants import MAVEN_CENTRAL_URL

        url = f"{(self.mirror or MAVEN_CENTRAL_URL).rstrip('/')}/{jar.path}"
        try:
            response = session.get(url, timeout=60)
            response.raise_for_status()
        except OSError as error:
            raise StoreError(
                f"could not download Neo4j: {error}\n"
                "Set TRAITGRAPH_MAVEN_MIRROR to a Maven mirror, or NEO4J_URI to a server that you already run."
            ) from error
        if hashlib.sha256(response.content).hexdigest() != jar.sha256:
            raise StoreError(f"{url} does not match its pinned SHA-256 checksum, so it was not kept.")
        with written_whole(self.folder / jar.name, durable=False) as draft:
            draft.write_bytes(response.content)
        return jar

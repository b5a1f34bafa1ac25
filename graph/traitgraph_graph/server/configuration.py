"""The private server's `neo4j.conf`: on loopback, and silent."""

import socket
from dataclasses import dataclass
from pathlib import Path

from traitgraph_graph.whole_file import written_whole

_HOST = "127.0.0.1"
PAGE_CACHE_BYTES = 2**30

_PRIVATE = {
    "server.default_listen_address": _HOST,
    "server.default_advertised_address": _HOST,
    "dbms.security.auth_enabled": "true",
    "dbms.security.allow_csv_import_from_file_urls": "false",
    "db.tx_log.preallocate": "false",
    "db.tx_log.rotation.retention_policy": "keep_none",
    # A checkpoint can only remove whole files of the log, and the room that writing needs grows with the log.
    "db.tx_log.rotation.size": "32m",
    "server.memory.pagecache.size": str(PAGE_CACHE_BYTES),
    # Or a statement is planned anew, in a tenth of a second or more, for each size of each list among its parameters.
    "internal.cypher.use_parameter_size": "false",
}
# Cuts a clean stop from ten seconds to half a second. Version 5 does not know it.
_QUICK_STOP = {"internal.dbms.bolt.netty_server_shutdown_quiet_period_duration": "0s"}

PAGE_POLICY_SETTING = "dbms.security.http_static_content_security_policy_header"


def page_policy(*bolt_addresses: str) -> str:
    """Return the Content-Security-Policy that lets Neo4j Browser reach its own server and nothing else.

    Left to itself the page contacts Sentry and Segment, whatever the server's telemetry settings.
    """
    sockets = " ".join(f"ws://{address}" for address in bolt_addresses)
    return (
        f"default-src 'self'; connect-src 'self' {sockets}; img-src 'self' data:; font-src 'self' data:; "
        "style-src 'self' 'unsafe-inline'; form-action 'self'; base-uri 'none'; object-src 'none'; "
        "frame-ancestors 'none'"
    )


def silent_settings(version: str) -> dict[str, str]:
    """Return the settings that stop this version of Neo4j from contacting anyone.

    Left to itself a server reports usage to its maker and broadcasts for discovery.
    """
    names = ["dbms.usage_report.enabled", "client.allow_telemetry", "server.bolt.telemetry.enabled"]
    fleet = [] if version.startswith("5.") else ["dbms.fleet_manager.enabled", "server.fleet_discovery.enabled"]
    return dict.fromkeys([*names, *fleet], "false")


@dataclass(frozen=True)
class Ports:
    """The loopback ports of the private server. It has one for HTTP only when Neo4j Browser is on."""

    bolt: int
    http: int | None = None

    @property
    def bolt_uri(self) -> str:
        return f"bolt://{_HOST}:{self.bolt}"

    @property
    def browser_url(self) -> str:
        return f"http://{_HOST}:{self.http}/browser/?connectURL={self.bolt_uri}"


def read_ports(file: Path) -> Ports | None:
    """Return the ports in a `neo4j.conf`, or `None` if there is no such file or it names no Bolt port."""
    lines = file.read_text(encoding="utf-8").splitlines() if file.exists() else []
    ports = {line.split(".")[1]: int(line.rpartition(":")[2]) for line in lines if ".listen_address=" in line}
    return Ports(ports["bolt"], ports.get("http")) if "bolt" in ports else None


def has_page_policy(file: Path) -> bool:
    """Return whether a `neo4j.conf` keeps Neo4j Browser from other hosts. Those of earlier releases do not."""
    return f"\n{PAGE_POLICY_SETTING}=" in file.read_text(encoding="utf-8")


def write_configuration(file: Path, *, version: str, browser: bool) -> None:
    """Write a `neo4j.conf` with free ports.

    The last Bolt port is kept while it is free, so that other clients' settings go on working.
    """
    last = read_ports(file)
    bolt = f"{_HOST}:{_free_port(last.bolt if last else 0)}"
    settings = _PRIVATE | silent_settings(version) | ({} if version.startswith("5.") else _QUICK_STOP)
    settings |= {"server.bolt.listen_address": bolt, "server.bolt.advertised_address": bolt}
    settings["server.http.enabled"] = str(browser).lower()
    if browser:
        settings["server.http.listen_address"] = f"{_HOST}:{_free_port(0)}"
        settings[PAGE_POLICY_SETTING] = page_policy(bolt)
    file.parent.mkdir(parents=True, exist_ok=True)
    lines = ["# Written at every start: edits are lost.", *(f"{key}={value}" for key, value in settings.items())]
    with written_whole(file, durable=False) as draft:
        draft.write_text("\n".join(lines) + "\n", encoding="utf-8")


def _free_port(preferred: int) -> int:
    try:
        probe = socket.create_server((_HOST, preferred))
    except OSError:
        probe = socket.create_server((_HOST, 0))
    with probe:
        return int(probe.getsockname()[1])

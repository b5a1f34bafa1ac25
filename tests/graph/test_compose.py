"""The compose file gives a team the same server as the private one: pinned, silent and closed to the network."""

import re
from pathlib import Path

import pytest
import yaml

from traitgraph_graph.server.configuration import PAGE_POLICY_SETTING, page_policy, write_configuration
from traitgraph_graph.server.download import VERSION

ROOT = Path(__file__).parents[2]
COMPOSE = yaml.safe_load((ROOT / "docker-compose.yml").read_text(encoding="utf-8"))
SERVER = COMPOSE["services"]["neo4j"]
SETTINGS = {
    name.removeprefix("NEO4J_").replace("_", ".").replace("..", "_"): value
    for name, value in SERVER["environment"].items()
}


def test_the_image_is_the_version_that_the_private_server_runs():
    assert SERVER["image"] == f"neo4j:{VERSION}-community"


def test_data_is_kept_in_a_named_volume():
    mounted = {target: volume for volume, target in (mount.split(":") for mount in SERVER["volumes"])}
    assert mounted["/data"] in COMPOSE["volumes"]


def test_the_health_check_runs_a_query():
    assert "cypher-shell 'RETURN 1'" in SERVER["healthcheck"]["test"][-1]


def test_ports_are_published_on_loopback_only():
    assert {port.split(":")[0] for port in SERVER["ports"]} == {"127.0.0.1"}
    assert "network_mode" not in SERVER


def test_there_is_no_default_password():
    assert re.fullmatch(r"neo4j/\$\{NEO4J_PASSWORD:\?[^}]+\}", SERVER["environment"]["NEO4J_AUTH"])
    assert "NEO4J_PASSWORD=" in (ROOT / ".env.example").read_text(encoding="utf-8").splitlines()
    assert ".env" in (ROOT / ".gitignore").read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize(
    "setting",
    [
        "dbms.usage_report.enabled",
        "dbms.fleet_manager.enabled",
        "server.fleet_discovery.enabled",
        "client.allow_telemetry",
        "server.bolt.telemetry.enabled",
    ],
)
def test_reporting_and_discovery_are_off(setting):
    assert SETTINGS[setting] == "false"


def test_its_browser_page_can_reach_no_other_host():
    assert SETTINGS[PAGE_POLICY_SETTING] == page_policy("127.0.0.1:7687", "localhost:7687")


def test_it_is_as_guarded_as_the_private_server(tmp_path):
    write_configuration(tmp_path / "neo4j.conf", version=VERSION, browser=False)
    lines = (tmp_path / "neo4j.conf").read_text(encoding="utf-8").splitlines()
    guards = dict(line.split("=") for line in lines if re.search("security|telemetry|report|fleet", line))

    assert guards
    assert {name: SETTINGS.get(name) for name in guards} == guards

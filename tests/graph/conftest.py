"""A project's own private server."""

import pytest

from traitgraph import Project


@pytest.fixture
def private(folder):
    with Project() as project:
        server = project._connection.server
    yield server
    server.stop()

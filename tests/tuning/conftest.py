import pytest

from tests.scenario import write_csv
from tests.tuning import world


@pytest.fixture
def stored(graph, claude, rubric, cli):
    """Forty unscored messages under a pass/fail rubric, and a judge and a proposer that can get it right."""
    rubric.write(world.RUBRIC)
    cli("ingest", write_csv("messages.csv", world.rows()), "--judge", "none")
    world.judge_learns_the_rule(claude)
    world.proposer_says(claude, world.GOOD)


@pytest.fixture
def labelled(stored, project):
    world.label(project, random=True)
    return project

"""Claude on Bedrock and Vertex: the SDK's own clients and sign-in, with dummy credentials, against loopback fakes."""

import json
import socket
import sys

import pytest

from tests.dispatch.storeless import dispatch
from tests.fake_claude import replies
from tests.fake_claude.clouds import FakeBedrock, FakeVertex
from tests.judges.claude.asks import request
from tests.scenario import posts, write_csv
from traitgraph import Project, Receipt
from traitgraph.judges.registry import providers
from traitgraph.settings import Environment, Settings


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    """Without credentials, both clouds' libraries would ask a metadata address for some."""
    look_up = socket.getaddrinfo

    def only_loopback(host, *rest, **options):
        if host not in ("127.0.0.1", "localhost"):
            pytest.fail(f"something tried to reach {host}")
        return look_up(host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    monkeypatch.setenv("NO_GCE_CHECK", "true")


@pytest.fixture
def bedrock(monkeypatch):
    with FakeBedrock() as fake:
        monkeypatch.setenv("ANTHROPIC_BEDROCK_BASE_URL", fake.url)
        monkeypatch.setenv("AWS_REGION", "eu-west-1")
        monkeypatch.setenv("AWS_ACCESS_KEY_ID", fake.access_key)
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "dummy")
        yield fake


@pytest.fixture(scope="module")
def throwaway_key():
    from cryptography.hazmat.primitives.asymmetric import rsa
    from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

    return rsa.generate_private_key(65537, 2048).private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())


@pytest.fixture
def vertex(monkeypatch, tmp_path, throwaway_key):
    with FakeVertex() as fake:
        account = {"type": "service_account", "project_id": "dummy", "client_email": "dummy@dummy.invalid"}
        account |= {"private_key": throwaway_key.decode(), "token_uri": f"{fake.url}/token"}
        (tmp_path / "account.json").write_text(json.dumps(account))
        monkeypatch.setenv("GOOGLE_APPLICATION_CREDENTIALS", str(tmp_path / "account.json"))
        monkeypatch.setenv("ANTHROPIC_VERTEX_BASE_URL", f"{fake.url}/v1")
        monkeypatch.setenv("ANTHROPIC_VERTEX_PROJECT_ID", "dummy")
        monkeypatch.setenv("CLOUD_ML_REGION", "global")
        yield fake


@pytest.fixture(params=["bedrock", "vertex"])
def cloud(request):
    return request.param


@pytest.fixture
def fake(request, cloud):
    return request.getfixturevalue(cloud)


def judge_on(cloud, lessons=None, **models):
    provider = providers(Settings(cloud=cloud), Environment(), lessons=lessons)["claude"]
    return provider.build(provider.identity(models))


def test_one_flag_runs_both_tiers_and_the_scores_stay_current_without_it(cli, project, claude, cloud, fake):
    done = cli("ingest", write_csv("a.csv", posts(2)), "--cloud", cloud, "--tier", "deep", "--max-cost", 9, "--json")

    assert (done.json["calls"], done.json["cost_usd"]) == (4, pytest.approx(fake.billed_usd))
    assert (sum("stream" in path for path in fake.paths), fake.rejected) == (2, [])
    assert (project.rescore().calls, claude.requests) == (0, [])


def test_init_keeps_the_cloud_for_later_commands(cli, bedrock):
    cli("init", "--cloud", "bedrock")
    cli("deep", "Hello.")
    assert bedrock.paths == ["/model/global.anthropic.claude-sonnet-5-6/invoke"]


def test_a_cloud_offers_no_batch(cli, project, cloud, fake):
    command = ("ingest", write_csv("a.csv", posts(1)), "--cloud", cloud)
    assert "--batch" not in cli(*command, "--dry-run").stdout
    assert "--batch needs Claude on Anthropic's own API" in cli(*command, "--batch", code=2).stderr


def test_an_error_gives_the_clouds_own_words(cloud, fake):
    fake.queue(replies.error(400, message="This model needs an agreement."), replies.error(429), replies.error(401))
    judge = judge_on(cloud)
    rejected, throttled, locked_out = (judge.judge(request()) for _ in range(3))
    assert (rejected.cause, throttled.remedy) == ("the API answered 400: This model needs an agreement.", "slow down")
    assert {"bedrock": "AWS_PROFILE", "vertex": "GOOGLE_APPLICATION_CREDENTIALS"}[cloud] in locked_out.cause
    assert (locked_out.remedy, "ANTHROPIC_API_KEY" in locked_out.cause) == ("stop", False)


def test_a_missing_extra_is_named_and_the_screen_does_not_stand_in(cli, cloud, fake, monkeypatch):
    monkeypatch.setitem(sys.modules, {"bedrock": "boto3", "vertex": "google.auth"}[cloud], None)
    assert f"traitgraph[{cloud}]" in cli("deep", "Hello.", "--cloud", cloud, code=2).stderr


def test_a_ready_made_client_names_its_missing_extra_too(bedrock, folder, monkeypatch):
    import anthropic

    monkeypatch.setitem(sys.modules, "botocore.auth", None)
    outcome = Project(client=anthropic.AnthropicBedrock()).deep("Hello.").outcome
    assert (outcome.stopped, "traitgraph[bedrock]" in outcome.stop_cause) == ("judge", True)


@pytest.mark.parametrize(
    ("cloud", "variable", "value", "named"),
    [
        ("bedrock", "AWS_REGION", None, "AWS_REGION"),
        ("bedrock", "AWS_ACCESS_KEY_ID", None, "AWS_ACCESS_KEY_ID"),
        ("bedrock", "AWS_PROFILE", "absent", "AWS_PROFILE"),
        ("bedrock", "ANTHROPIC_BEDROCK_BASE_URL", "127.0.0.1", "ANTHROPIC_BEDROCK_BASE_URL"),
        ("vertex", "CLOUD_ML_REGION", None, "CLOUD_ML_REGION"),
        ("vertex", "ANTHROPIC_VERTEX_PROJECT_ID", None, "ANTHROPIC_VERTEX_PROJECT_ID"),
        ("vertex", "GOOGLE_APPLICATION_CREDENTIALS", "absent.json", "GOOGLE_APPLICATION_CREDENTIALS"),
    ],
)
def test_a_missing_setting_stops_the_run_and_is_named(cloud, fake, monkeypatch, variable, value, named):
    # The SDK keeps a session, with its credentials, for each region.
    monkeypatch.setenv("AWS_REGION", f"unused-{variable.lower().replace('_', '-')}")
    monkeypatch.setenv(variable, value) if value else monkeypatch.delenv(variable)
    answer = judge_on(cloud).judge(request())
    assert (answer.remedy, named in answer.cause, fake.requests) == ("stop", True, []), answer


@pytest.mark.parametrize(
    ("model", "dollars"),
    [
        ("global.anthropic.claude-sonnet-5-6", 10),
        ("eu.anthropic.claude-opus-5-6", 22),
        ("us.anthropic.claude-haiku-4-5-20251001-v1:0", 5.5),
        ("claude-sonnet-4@20250514", 15),
    ],
)
def test_a_clouds_ids_have_prices(model, dollars):
    assert judge_on("bedrock").prices.cost(Receipt(model=model, output_tokens=10**6)) == pytest.approx(dollars)


def test_a_regional_id_is_sent_as_it_is(bedrock):
    assert judge_on("bedrock", model="eu.anthropic.claude-sonnet-5-6").judge(request()).scores
    assert bedrock.paths == ["/model/eu.anthropic.claude-sonnet-5-6/invoke"]


@pytest.mark.parametrize(
    ("model", "thinks"),
    [("claude-sonnet-4@20250514", False), ("claude-opus-4-1@20250805", False), ("claude-sonnet-4-6", True)],
)
def test_only_models_that_have_adaptive_thinking_are_sent_it(model, thinks):
    assert ("thinking" in judge_on("vertex", model=model).parameters(request())) == thinks


def test_a_policy_against_schemas_is_learned_once_and_costs_nothing(vertex, tmp_path):
    vertex.allows_schemas = False
    for messages in (3, 1):
        assert dispatch(judge_on("vertex", lessons=tmp_path / "servers"), messages, tier="deep").scored == messages
    assert (vertex.forbidden, len(vertex.requests), vertex.rejected) == (1, 8, [])


def test_a_region_of_vertex_costs_a_tenth_more(vertex, monkeypatch):
    worldwide = judge_on("vertex")
    monkeypatch.setenv("CLOUD_ML_REGION", "europe-west1")
    regional = judge_on("vertex")
    assert regional.judge(request()).receipt.cost_usd == pytest.approx(vertex.billed_usd)
    assert regional.ceiling(request()) == pytest.approx(1.1 * worldwide.ceiling(request()))


def test_a_deep_model_that_needs_data_retention_stops_the_run_with_the_way_round(bedrock):
    bedrock.script = lambda seen: replies.no_retention() if seen.model == "claude-opus-5-6" else None
    done = dispatch(judge_on("bedrock"), 9, tier="deep")
    assert (done.stopped, len(bedrock.requests), "--tier standard" in done.cause) == ("judge", 1, True)
    suggested = done.cause.partition("--deep-model ")[2].split()[0]
    assert dispatch(judge_on("bedrock", deep_model=suggested), 1, tier="deep").scored == 1

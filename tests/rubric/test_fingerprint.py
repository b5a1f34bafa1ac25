from tests.scenario import RUBRIC
from traitgraph.hashing import digest
from traitgraph.judges.claude.judge import DEFAULT
from traitgraph.judges.llm import prompt
from traitgraph.judges.llm.schema import answer_schema
from traitgraph.judges.protocol import Request
from traitgraph.message import Message
from traitgraph.rubric.fingerprint import JudgeIdentity, fingerprints
from traitgraph.rubric.loading import parse_rubric

SUPPORT = parse_rubric({"rubric.yaml": RUBRIC}, "")


def test_a_known_fingerprint_never_changes():
    """If it did, every user's scores would go stale."""
    judge = JudgeIdentity(kind="claude", model="claude-sonnet-5-6", deep_model="claude-opus-5-6", effort="medium")
    assert fingerprints(SUPPORT, judge)["compassion"] == "claude.793f92.531b70ebd5f4ca67"
    assert fingerprints(SUPPORT, JudgeIdentity(kind="offline"))["compassion"] == "offline.793f92.83214d52cc3ac5b3"


def test_the_prompt_changes_only_with_its_version():
    message = Message(id="", content="c", prompt="p", evidence="e")
    request = Request(message=message, rubric=SUPPORT, traits=tuple(SUPPORT.traits.values()), assessment="a")
    words = [*(prompt.system(SUPPORT, report=each) for each in (False, True)), prompt.user_turn(request)]
    assert (DEFAULT.version, digest([words, answer_schema(SUPPORT)])) == ("1", "345a58e7d6c3c323")

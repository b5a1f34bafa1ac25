"""What a judge is asked, and the ways in which it can answer."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from http import HTTPStatus
from typing import Literal, Protocol, TypeAlias

from traitgraph.judges.shown import Shown, shown_in
from traitgraph.message import Message
from traitgraph.rubric.fingerprint import JudgeIdentity
from traitgraph.rubric.material import Seen, VisibleParts, view_of
from traitgraph.rubric.model import Rubric, Trait

Tier: TypeAlias = Literal["standard", "deep"]

NO_RUBRIC = Rubric(name="", dimensions=())
"""Stands for the rubric of a request that is about none."""


@dataclass(frozen=True, kw_only=True)
class Request:
    """One call to a judge. The message comes without its author, so that no score can depend on who wrote it."""

    message: Message
    rubric: Rubric
    traits: tuple[Trait, ...]
    tier: Tier = "standard"
    reason: str | None = None
    """Why this tier was chosen."""
    assessment: str | None = None
    """On the deep tier's second call, what its first call wrote."""
    low_output_limit: bool = False
    """Whether the judge should allow less output than usual. An answer that this cuts off is asked for again."""

    @cached_property
    def view(self) -> VisibleParts:
        """What the traits see, which is the same for all of them."""
        return view_of(self.rubric, self.traits[0]) if self.traits else VisibleParts()

    @cached_property
    def shown(self) -> Shown:
        """The message with the context that the traits see: all that their scores may depend on."""
        by_code = any(trait.check for trait in self.traits)
        return shown_in(
            self.view, self.message, with_digest=self.view.evidence and self.rubric.uses_evidence, whole=by_code
        )

    @property
    def wants_assessment(self) -> bool:
        """Whether this is the deep tier's first call, which is answered in prose."""
        return self.tier == "deep" and self.assessment is None


@dataclass(frozen=True, kw_only=True)
class WritingRequest(Request):
    """A call that scores nothing: the judge's model is sent these words in place of its prompt, and answers in text.

    Only a judge that `can_write` takes one. On the deep tier it goes to the deep model.
    """

    message: Message = field(default_factory=lambda: Message(id="", content=""))
    rubric: Rubric = field(default_factory=lambda: NO_RUBRIC)
    traits: tuple[Trait, ...] = ()
    instructions: str
    text: str
    schema: dict[str, object] | None = None
    """A JSON Schema. With one, an answer that is not JSON of that shape is a failure."""
    longest_answer: int = 4_000
    """The limit on the answer's length, in tokens."""
    likely_answer: int = 3_000
    """Its length for estimates, thinking included."""
    seen: Seen = ()
    """Where it is about a stored `message`, with which its answer is then kept, redacted and deleted: what it shows."""
    is_usable: Callable[[str], bool] = field(default=lambda _: True, compare=False)
    """Says whether an answer will do. One that will not is asked for again by the next run."""

    @property
    def wants_assessment(self) -> bool:
        return True


@dataclass(frozen=True, kw_only=True)
class Receipt:
    """What one call used. The three kinds of input token add up to the prompt."""

    model: str | None = None
    asked_model: str | None = None
    """The model that was asked for, where the server answered with another."""
    input_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float | None = None
    """`None` is unknown, not free."""


def total_cost(*costs: float | None) -> float | None:
    """Return the sum of some costs, which is unknown if any of them is."""
    return None if None in costs else sum(filter(None, costs), 0.0)


FREE = Receipt(cost_usd=0.0)
NEEDS_MORE_ROOM = "the answer needs the full limit on output"
"""The cause of a frugal request's failure. Stores keep it, so it must not change."""


@dataclass(frozen=True)
class Score:
    """A trait's value, and the judge's reason for it."""

    value: float | str
    """A number; `pass` or `fail`, or 1 or 0; one of the trait's choices; or `NOT_APPLICABLE` if it has `applies_if`."""
    explanation: str = ""


@dataclass(frozen=True, kw_only=True)
class Detection:
    """An indicator that a message shows, with the words that show it."""

    trait: str
    indicator: str
    quote: str
    confidence: float | None = None


@dataclass(frozen=True, kw_only=True)
class Scored:
    """An answer with scores, by trait."""

    scores: Mapping[str, Score]
    detections: tuple[Detection, ...] = ()
    intent: Mapping[str, str | list[str]] = field(default_factory=dict)
    spoiled: Mapping[str, str] = field(default_factory=dict)
    """For each trait that was asked for and has no score, the cause."""
    dropped_quotes: int = 0
    receipt: Receipt = Receipt()


@dataclass(frozen=True, kw_only=True)
class Assessed:
    """The deep tier's first answer: prose, which its second call turns into scores."""

    text: str
    receipt: Receipt


@dataclass(frozen=True, kw_only=True)
class Refused:
    """The judge declined. The message is not sent again until the user forces it."""

    cause: str
    receipt: Receipt = Receipt()


@dataclass(frozen=True, kw_only=True)
class Failed:
    """No usable answer for this message. The next run asks again."""

    cause: str
    receipt: Receipt = Receipt()
    resend: bool = False
    """Whether another try in this run is likely to succeed. There is one for each cause."""


@dataclass(frozen=True, kw_only=True)
class Unavailable:
    """No answer, through trouble that is the judge's and not the message's."""

    cause: str
    remedy: Literal["retry", "slow down", "skip", "stop"] = "retry"
    wait: float | None = None
    """The seconds that the server asked for."""
    maybe_billed: bool = False
    status: int | None = None
    """The HTTP status of the server's response, if there was one."""

    @property
    def maybe_the_message(self) -> bool:
        """Whether this message may have brought the trouble about, so that the next could well succeed."""
        return self.remedy == "skip" or self.status == HTTPStatus.INTERNAL_SERVER_ERROR


@dataclass(frozen=True, kw_only=True)
class RateLimited(Unavailable):
    """The judge is asked too fast. The run makes fewer calls at once, pauses for `wait` seconds and asks again."""

    cause: str = "the judge is rate limited"
    remedy: Literal["slow down"] = field(default="slow down", init=False)
    maybe_billed: bool = field(default=False, init=False)


Answer: TypeAlias = Scored | Assessed | Refused | Failed | Unavailable


class Judge(Protocol):
    """Whatever can score a message. Its scores are checked against the rubric before they count."""

    @property
    def identity(self) -> JudgeIdentity:
        """Who this is. It is part of every score's fingerprint."""

    def judge(self, request: Request) -> Answer:
        """Answer one request. This is called from several threads at once."""

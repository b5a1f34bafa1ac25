"""An alarm, in words and as it is stored, and the webhook that is told of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from datetime import datetime
from html import escape
from typing import Any, Literal, Self

from traitgraph.errors import ServiceError
from traitgraph.rubric.scales import ScaleType
from traitgraph.settings import Environment, revealed
from traitgraph.web_address import is_web_address

_CAUSES = {
    "agent": "The agent or its traffic has changed, and not the judge.",
    "judge": "The judge has changed: it now scores the baseline's own messages differently.",
    None: "Whether the judge or the agent has changed is not known.",
}
_SECONDS = 30


@dataclass(frozen=True, kw_only=True)
class Alarm:
    """Something in a watched source that has changed beyond doubt."""

    id: str
    source: str
    kind: Literal["scores", "gaps", "traffic", "judge"]
    """A trait's scores have moved, more replies are empty or crash, nothing arrives, or the judge does not answer."""
    trait: str | None = None
    choice: str | None = None
    type: ScaleType = "pass_fail"
    segment: str | None = None
    baseline: float | None = None
    """A pass rate, a mean, or the share of a choice or of gaps."""
    recent: float | None = None
    """The same since `since`. It overstates the change a little, as it is what raised the alarm."""
    conversations: int = 0
    since: datetime
    raised_at: datetime
    cause: Literal["agent", "judge"] | None = None
    examples: Sequence[str] = ()
    """The ids of messages whose conversations are worth reading."""
    continues: bool = False
    """Whether this is an earlier alarm that has not ended."""

    @classmethod
    def stored(cls, node: Mapping[str, Any]) -> Self:
        """Return the alarm that has these properties."""
        return cls(**{each.name: node[each.name] for each in fields(cls) if each.name in node})

    @property
    def summary(self) -> str:
        """What has changed, since when, who moved, and what to read. It has no message's text."""
        return self.finding + (f" Read {', '.join(id[:10] for id in self.examples)}." if self.examples else "")

    @property
    def finding(self) -> str:
        """The same without what to read."""
        since = f"since {self.since:%Y-%m-%d %H:%M} UTC"
        if self.kind == "traffic":
            return f"Nothing new has come from {self.source} {since}."
        if self.kind == "judge":
            return f"The judge has not answered {since}, so {self.source} is not being scored."
        form = ".2f" if self.type == "scale" else ".1%"
        figure = {"scale": f"The mean of {self.trait}", "choice": f"The share of {self.trait}.{self.choice}"}.get(
            self.type, f"The pass rate of {self.trait}" if self.trait else "The share of empty or crashed replies"
        )
        within = "" if self.segment is None else f" for {self.segment}"
        change = f"{figure}{within} went from {self.baseline:{form}} to {self.recent:{form}}"
        cause = f" {_CAUSES[self.cause]}" if self.kind == "scores" else ""
        return f"{change}, in {self.conversations:,} conversations {since}.{cause}"


def post(alarms: Sequence[Alarm]) -> None:
    """Tell the webhook in the environment, if there is one, in the form that Slack takes.

    A segment is not named. Its name is the log's own text, which may be a customer's name or address.
    """
    import requests

    if not (address := revealed(Environment().traitgraph_webhook_url)):
        return
    if not is_web_address(address):
        raise ServiceError("TRAITGRAPH_WEBHOOK_URL is not an address that starts with http:// or https://.")
    unnamed = (replace(each, segment=each.segment and "one segment") for each in alarms)
    # Slack takes what stands between angle brackets for a link or a mention.
    text = escape(
        "\n".join([f"traitgraph alarm on {alarms[0].source}", *(each.summary for each in unnamed)]), quote=False
    )
    try:
        status = requests.post(address, json={"text": text}, timeout=_SECONDS, allow_redirects=False).status_code
    except requests.RequestException as error:
        # The error's own text has the address, which is the webhook's secret.
        raise ServiceError(f"the webhook cannot be reached ({type(error).__name__}).") from None
    if status not in range(200, 300):
        raise ServiceError(f"the webhook answered with the status {status}.")

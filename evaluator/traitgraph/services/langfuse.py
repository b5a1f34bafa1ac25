"""Langfuse."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime

from traitgraph.errors import InputError
from traitgraph.services.json_api import JsonApi
from traitgraph.services.service import SpanScore
from traitgraph.settings import Environment, revealed

_PAGE = 500
# Without `io` there is no text, and metadata is cut at 200 characters unless its key is named.
_WANTED = {
    "fields": "core,basic,io,metadata,model,usage,trace_context",
    "expandMetadata": "attributes,attributes.gen_ai.system_instructions",
}
_DATA_TYPES = {"scale": "NUMERIC", "pass_fail": "BOOLEAN", "choice": "CATEGORICAL"}
_ENVIRONMENT = re.compile(r"(?!langfuse)[a-z0-9_-]{1,40}")


class Langfuse:
    """The project that the keys belong to."""

    def __init__(self, name: str, environment: Environment, timeout: float) -> None:
        if name:
            raise InputError("langfuse:// takes no name, as the keys decide the project.")
        public, secret = revealed(environment.langfuse_public_key), revealed(environment.langfuse_secret_key)
        if not (public and secret):
            raise InputError("langfuse:// needs LANGFUSE_PUBLIC_KEY and LANGFUSE_SECRET_KEY.")
        self._api = JsonApi("LANGFUSE_BASE_URL", environment.langfuse_base_url, (public, secret), timeout)
        self.host = self._api.host

    def records(self, since: datetime | None, until: datetime) -> Iterator[object]:
        window, cursor = {"fromStartTime": since and since.isoformat(), "toStartTime": until.isoformat()}, None
        while True:
            answer = self._api.get("/api/public/v2/observations", **window, **_WANTED, limit=_PAGE, cursor=cursor)
            yield from self._api.page(answer, "data")
            # A page may be empty, and yet not the last.
            if not (cursor := (answer.get("meta") or {}).get("cursor")):
                return

    def put_scores(self, scores: Sequence[SpanScore]) -> set[str]:
        for score in (each for each in scores if each.value is None):
            self._api.call("DELETE", f"/api/public/scores/{score.id}", unless=[404])
        body = [_score(each) for each in scores if each.value is not None]
        if body and self._api.call("POST", "/api/public/scores", json=body, unless=[207]) is None:
            # Such a list must not be sent again as it is. The next export offers its scores anew, under the same ids.
            return {str(each["id"]) for each in body}
        return set()


def _score(score: SpanScore) -> dict[str, object]:
    has_environment = score.environment and _ENVIRONMENT.fullmatch(score.environment)
    return {
        "id": score.id,
        "traceId": score.trace_id,
        "observationId": score.span_id,
        "name": score.trait,
        "value": score.value,
        "dataType": _DATA_TYPES[score.scale.type],
        "comment": score.reason,
        # A score replaces another only if their dates match too, so this is the message's time and never today's.
        "timestamp": score.time.isoformat(),
        **({"environment": score.environment} if has_environment else {}),
    }

"""Arize Phoenix."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from urllib.parse import quote

from traitgraph.errors import InputError
from traitgraph.services.json_api import JsonApi
from traitgraph.services.service import SpanScore
from traitgraph.settings import Environment, revealed

_PAGE = 500
_ANNOTATORS = {"model": "LLM", "code": "CODE", "person": "HUMAN"}


class Phoenix:
    """One project. Scores are annotations of spans."""

    def __init__(self, project: str, environment: Environment, timeout: float) -> None:
        if not project:
            raise InputError("name the project, as in phoenix://default.")
        address = (environment.phoenix_collector_endpoint or "").rstrip("/").removesuffix("/v1/traces")
        self._api = JsonApi("PHOENIX_COLLECTOR_ENDPOINT", address, revealed(environment.phoenix_api_key), timeout)
        self.host, self._project = self._api.host, quote(project, safe="")

    def records(self, since: datetime | None, until: datetime) -> Iterator[object]:
        window, cursor = {"start_time": since and since.isoformat(), "end_time": until.isoformat()}, None
        while True:
            answer = self._api.get(f"/v1/projects/{self._project}/spans", **window, limit=_PAGE, cursor=cursor)
            yield from self._api.page(answer, "data")
            if not (cursor := answer.get("next_cursor")):
                return

    def put_scores(self, scores: Sequence[SpanScore]) -> set[str]:
        # Without `sync`, a score for an unknown span is accepted and dropped. With it, that refuses them all.
        body = {"data": list(map(_annotation, scores))}
        if self._api.call("POST", "/v1/span_annotations", params={"sync": "true"}, json=body, unless=[404]) is not None:
            return set()
        if len({each.span_id for each in scores}) == 1:
            return {each.id for each in scores}
        half = len(scores) // 2
        return self.put_scores(scores[:half]) | self.put_scores(scores[half:])


def _annotation(score: SpanScore) -> dict[str, object]:
    # Phoenix deletes annotations only in sweeps, so one that is taken back is left without a number.
    result: dict[str, object] = {"label": "no_score"}
    if score.value is not None:
        number = score.value if score.scale.is_numeric else None
        label = score.scale.word_for(score.value) if score.scale.words else None
        result = {"score": number, "label": label, "explanation": score.reason}
    return {
        "span_id": score.span_id,
        "name": score.trait,
        "annotator_kind": _ANNOTATORS[score.by],
        "identifier": score.id,
        "result": result,
    }

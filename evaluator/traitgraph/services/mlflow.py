"""MLflow."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from urllib.parse import quote

from traitgraph.errors import InputError
from traitgraph.services.json_api import JsonApi
from traitgraph.services.service import SpanScore
from traitgraph.settings import Environment, revealed

_TRACES = "/api/3.0/mlflow/traces"
# The ids of a page's traces must fit in the address that asks for their spans.
_PAGE = 50
_SOURCES = {"model": "LLM_JUDGE", "code": "CODE", "person": "HUMAN"}


class Mlflow:
    """One experiment, by its id or its name. Scores are assessments."""

    def __init__(self, experiment: str, environment: Environment, timeout: float) -> None:
        if not experiment:
            raise InputError("name the experiment, as in mlflow://Default.")
        user, password = environment.mlflow_tracking_username, revealed(environment.mlflow_tracking_password)
        login = (user, password) if user and password else revealed(environment.mlflow_tracking_token)
        self._api = JsonApi("MLFLOW_TRACKING_URI", environment.mlflow_tracking_uri, login, timeout)
        self.host, self._experiment = self._api.host, experiment

    def records(self, since: datetime | None, until: datetime) -> Iterator[object]:
        start, end = (int(each.timestamp() * 1000) if each else 0 for each in (since, until))
        # The page token is an offset. In this order, a trace that arrives meanwhile can only make one come twice.
        search = {
            "locations": [{"type": "MLFLOW_EXPERIMENT", "mlflow_experiment": {"experiment_id": self._experiment_id()}}],
            "filter": f"timestamp_ms >= {start} AND timestamp_ms <= {end}",
            "order_by": ["timestamp_ms ASC"],
            "max_results": _PAGE,
        }
        while True:
            answer = self._api.call("POST", f"{_TRACES}/search", json=search) or {}
            if ids := [each["trace_id"] for each in answer.get("traces", ())]:
                for trace in self._api.get(f"{_TRACES}/batchGet", trace_ids=ids).get("traces", ()):
                    yield {"info": trace.get("trace_info"), "data": {"spans": trace.get("spans", [])}}
            if not answer.get("next_page_token"):
                return
            search["page_token"] = answer["next_page_token"]

    def _experiment_id(self) -> str:
        """Return the experiment's id, having seen that it exists: a search of one that does not just finds nothing."""
        way, key = ("get", "experiment_id") if self._experiment.isdecimal() else ("get-by-name", "experiment_name")
        found = self._api.get(f"/api/2.0/mlflow/experiments/{way}", **{key: self._experiment})
        return str(found.get("experiment", {}).get("experiment_id"))

    def put_scores(self, scores: Sequence[SpanScore]) -> set[str]:
        return {score.id for score in scores if not self._put(score)}

    def _put(self, score: SpanScore) -> bool:
        trace = f"tr-{score.trace_id.removeprefix('tr-')}"
        assessments, id = f"{_TRACES}/{quote(trace, safe='')}/assessments", f"a-{score.id}"
        # To add one again makes a duplicate, and to change one cannot change who gave it. So the old one goes first.
        self._api.call("DELETE", f"{assessments}/{id}", unless=[404])
        if score.value is None:
            return True
        assessment = {
            "assessment_id": id,
            "assessment_name": score.trait,
            "trace_id": trace,
            "span_id": score.span_id,
            "source": {"source_type": _SOURCES[score.by], "source_id": "traitgraph"},
            "feedback": {"value": bool(score.value) if score.scale.type == "pass_fail" else score.value},
            "rationale": score.reason,
        }
        return self._api.call("POST", assessments, json={"assessment": assessment}, unless=[404]) is not None

"""Strict fakes of the three tracing services. Phoenix's and MLflow's pass the same tests as the real servers."""

import base64
import json
import re
import secrets
from datetime import UTC, datetime
from urllib.parse import parse_qs, unquote

from tests.fake_claude.rejection import Rejection, require, require_fields
from tests.fake_claude.responses import Response, of_json
from tests.fake_claude.server import Server

_PAGE = 3
"""Smaller than any limit that is asked for, so that every pull has several pages."""


def _time(nanoseconds):
    return datetime.fromtimestamp(int(nanoseconds) // 1000 / 1e6, UTC)


def _attributes(span):
    return {each["key"]: each["value"]["stringValue"] for each in span["attributes"]}


class _Fake:
    def __init__(self):
        self.spans, self.stored, self.requests, self.failures, self.key = [], {}, [], [], secrets.token_hex(12)
        self._server = Server(self._respond)
        self.url = f"http://127.0.0.1:{self._server.server_address[1]}"

    def stop(self):
        self._server.stop()

    def add(self, *spans):
        self.spans += spans

    def _respond(self, call):
        path, _, query = call.target.partition("?")
        self.requests.append(f"{call.method} {call.target}")
        if self.failures and (failure := self.failures.pop(0)):
            return failure
        try:
            require(
                call.headers.get("authorization") == self.login, f"{call.headers.get('authorization')} is wrong", 401
            )
            answer = self.route(call.method, unquote(path), parse_qs(query), json.loads(call.body or "null"))
        except Rejection as rejection:
            return Response(str(rejection).encode(), rejection.error.status)
        return answer if isinstance(answer, Response) else of_json(answer)

    def _newest_first(self, start, end, cursor):
        since, until = (datetime.fromisoformat(each[0]) if each else None for each in (start, end))
        found = [
            (number, span)
            for number, span in reversed(list(enumerate(self.spans)))
            if (not since or since <= _time(span["startTimeUnixNano"]))
            and _time(span["startTimeUnixNano"]) < until
            and (not cursor or number <= int(cursor[0]))
        ]
        return [span for _, span in found[:_PAGE]], str(found[_PAGE][0]) if found[_PAGE:] else None


class FakePhoenix(_Fake):
    address = "phoenix://default"

    @property
    def login(self):
        return f"Bearer {self.key}"

    @property
    def environment(self):
        return {"PHOENIX_COLLECTOR_ENDPOINT": self.url, "PHOENIX_API_KEY": self.key}

    def scores(self):
        return sorted(
            (each["span_id"], each["name"], each["result"].get("score"), each["result"].get("explanation"))
            for each in self.stored.values()
            if each["result"].get("label") != "no_score"
        )

    def route(self, method, path, query, body):
        if (method, path) == ("GET", "/v1/projects/default/spans"):
            require_fields(query, "query", ("limit",), ("start_time", "end_time", "cursor"))
            require(int(query["limit"][0]) <= 1000, "limit", 422)
            spans, cursor = self._newest_first(query.get("start_time"), query.get("end_time"), query.get("cursor"))
            return {"data": list(map(self._shown, spans)), "next_cursor": cursor}
        require((method, path) == ("POST", "/v1/span_annotations"), "not found", 404)
        known = {span["spanId"] for span in self.spans}
        require(not query.get("sync") or all(each["span_id"] in known for each in body["data"]), "no such span", 404)
        for each in body["data"]:
            require_fields(each, "annotation", ("span_id", "name", "annotator_kind", "identifier", "result"))
            require(each["annotator_kind"] in ("LLM", "CODE", "HUMAN"), "annotator_kind", 422)
            if each["span_id"] in known:
                self.stored[each["span_id"], each["name"], each["identifier"]] = each
        return {"data": []}

    @staticmethod
    def _shown(span):
        own = _attributes(span)
        model = own.get("gen_ai.response.model")
        return {
            "name": span["name"],
            "context": {"trace_id": span["traceId"], "span_id": span["spanId"]},
            "span_kind": {"chat": "LLM", "invoke_agent": "AGENT", "execute_tool": "TOOL"}[own["gen_ai.operation.name"]],
            "parent_id": span["parentSpanId"] or None,
            "start_time": _time(span["startTimeUnixNano"]).isoformat(),
            "end_time": _time(span["endTimeUnixNano"]).isoformat(),
            "attributes": own | ({"output.value": json.dumps({"model": model})} if model else {}),
        }


class FakeMlflow(_Fake):
    address = "mlflow://Default"
    login = FakePhoenix.login

    @property
    def environment(self):
        return {"MLFLOW_TRACKING_URI": self.url, "MLFLOW_TRACKING_TOKEN": self.key}

    def scores(self):
        return sorted(
            (each["span_id"], each["assessment_name"], float(each["feedback"]["value"]), each["rationale"])
            for each in self.stored.values()
        )

    def route(self, method, path, query, body):
        traces = {}
        for span in sorted(self.spans, key=lambda each: each["startTimeUnixNano"]):
            traces.setdefault(f"tr-{span['traceId']}", []).append(span)
        match method, *path.removeprefix("/api/3.0/mlflow/traces/").split("/"):
            case "GET", *_, "experiments", "get-by-name" if query == {"experiment_name": ["Default"]}:
                return {"experiment": {"experiment_id": "0"}}
            case "POST", "search":
                require_fields(body, "search", ("locations", "filter", "order_by", "max_results"), ("page_token",))
                require(body["order_by"] == ["timestamp_ms ASC"] and body["max_results"] <= 500, "order or size")
                low, high = map(
                    int, re.fullmatch(r"timestamp_ms >= (\d+) AND timestamp_ms <= (\d+)", body["filter"]).groups()
                )
                found = [id for id, own in traces.items() if low <= int(own[0]["startTimeUnixNano"]) // 10**6 <= high]
                at = int(body.get("page_token", 0))
                more = {"next_page_token": str(at + _PAGE)} if found[at + _PAGE :] else {}
                return {"traces": [{"trace_id": id} for id in found[at : at + _PAGE]], **more} if found else {}
            case "GET", "batchGet":
                return {
                    "traces": [
                        {"trace_info": {"trace_id": id}, "spans": list(map(self._shown, traces[id]))}
                        for id in query["trace_ids"]
                    ]
                }
            case "POST", trace, "assessments" if trace in traces:
                require(body["assessment"]["assessment_id"] not in self.stored, "the id is taken", 500)
                self.stored[body["assessment"]["assessment_id"]] = body["assessment"]
                return body
            case "DELETE", trace, "assessments", id if trace in traces:
                self.stored.pop(id, None)
                return {}
        raise Rejection("not found", 404)

    @staticmethod
    def _shown(span):
        ids = {"trace_id": span["traceId"], "span_id": span["spanId"], "parent_span_id": span["parentSpanId"]}
        return {
            **{name: base64.b64encode(bytes.fromhex(id)).decode() for name, id in ids.items() if id},
            "start_time_unix_nano": int(span["startTimeUnixNano"]),
            "end_time_unix_nano": int(span["endTimeUnixNano"]),
            "attributes": [{"key": key, "value": {"string_value": value}} for key, value in _attributes(span).items()],
        }


class FakeLangfuse(_Fake):
    address = "langfuse://"

    @property
    def login(self):
        return "Basic " + base64.b64encode(f"pk-lf-test:{self.key}".encode()).decode()

    @property
    def environment(self):
        return {"LANGFUSE_BASE_URL": self.url, "LANGFUSE_PUBLIC_KEY": "pk-lf-test", "LANGFUSE_SECRET_KEY": self.key}

    def scores(self):
        return sorted(
            (each["observationId"], each["name"], each["value"], each["comment"]) for each in self.stored.values()
        )

    def route(self, method, path, query, body):
        if (method, path) == ("GET", "/api/public/v2/observations"):
            require_fields(
                query, "query", ("limit", "fields"), ("fromStartTime", "toStartTime", "cursor", "expandMetadata")
            )
            spans, cursor = self._newest_first(
                query.get("fromStartTime"), query.get("toStartTime"), query.get("cursor")
            )
            with_text = "io" in query["fields"][0].split(",")
            return {
                "data": [self._shown(each, with_text) for each in spans],
                "meta": {"cursor": cursor} if cursor else {},
            }
        if method == "DELETE":
            self.stored = {key: each for key, each in self.stored.items() if f"/api/public/scores/{key[0]}" != path}
            return Response(b"", 202)
        require((method, path, type(body)) == ("POST", "/api/public/scores", list), "not found", 404)
        for each in body:
            require_fields(
                each,
                "score",
                ("id", "traceId", "observationId", "name", "value", "dataType"),
                ("comment", "timestamp", "environment"),
            )
            require(each["dataType"] != "BOOLEAN" or each["value"] in (0, 1), "a boolean is 0 or 1")
            # One with no timestamp gets today's, which is never the last one's.
            self.stored[each["id"], each["name"], each.get("timestamp", secrets.token_hex(5))[:10]] = each
        return Response(b"{}", 202)

    @staticmethod
    def _shown(span, with_text):
        own = _attributes(span)
        text = {
            "input": own.get("gen_ai.input.messages"),
            "output": own.get("gen_ai.output.messages") or own.get("gen_ai.tool.call.result"),
        }
        return {
            "id": span["spanId"],
            "traceId": span["traceId"],
            "parentObservationId": span["parentSpanId"] or None,
            "type": {"chat": "GENERATION", "invoke_agent": "AGENT", "execute_tool": "TOOL"}[
                own["gen_ai.operation.name"]
            ],
            "name": own.get("gen_ai.agent.name") or own.get("gen_ai.tool.name"),
            "sessionId": own.get("gen_ai.conversation.id"),
            "startTime": _time(span["startTimeUnixNano"]).isoformat(),
            "endTime": _time(span["endTimeUnixNano"]).isoformat(),
            **(text if with_text else {}),
        }

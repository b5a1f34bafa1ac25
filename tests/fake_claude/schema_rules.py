"""The part of JSON Schema that structured output accepts."""

import json
from collections import Counter
from functools import lru_cache

from tests.fake_claude.rejection import require, require_fields

_KEYWORDS = {
    *("type", "properties", "required", "additionalProperties", "items", "minItems", "enum", "const", "anyOf"),
    *("allOf", "$ref", "$defs", "definitions", "default", "pattern", "format", "description", "title"),
}
_TYPES = ("object", "array", "string", "integer", "number", "boolean", "null")
_FORMATS = ("date-time", "time", "date", "duration", "email", "hostname", "uri", "ipv4", "ipv6", "uuid")


def check_schemas(schemas: list[object]) -> None:
    """All the schemas of one request, since they share its limits."""
    _check(json.dumps(schemas))


@lru_cache(maxsize=64)
def _check(schemas: str) -> None:
    counts: Counter[str] = Counter()
    for schema in json.loads(schemas):
        _walk(schema, "schema", schema, (), counts)
    require(counts["optional"] <= 24, "schema: more than 24 optional parameters")
    require(counts["union"] <= 16, "schema: more than 16 parameters with union types")


def _walk(node: dict, where: str, root: dict, references: tuple[str, ...], counts: Counter[str]) -> None:
    require_fields(node, where, (), _KEYWORDS)
    require(node.keys() & {"type", "enum", "const", "anyOf", "allOf", "$ref"}, f"{where}: needs a type")
    types = node["type"] if isinstance(node.get("type"), list) else [node["type"]] if "type" in node else []
    require(all(kind in _TYPES for kind in types), f"{where}.type: unknown type")
    require(
        "anyOf" not in node or not node.keys() & {"type", "properties"}, f"{where}: anyOf beside type or properties"
    )
    require(node.get("minItems", 0) in (0, 1), f"{where}.minItems: must be 0 or 1")
    require(node.get("format", "date") in _FORMATS, f"{where}.format: unknown format")
    values = node.get("enum", [node.get("const")])
    require(values and not any(isinstance(each, dict | list) for each in values), f"{where}: needs primitive values")
    counts["union"] += "anyOf" in node or len(types) > 1

    properties = node.get("properties", {})
    if "object" in types or properties:
        require(node.get("additionalProperties") is False, f"{where}.additionalProperties: must be false")
        require(set(node.get("required", ())) <= properties.keys(), f"{where}.required: names an unknown property")
        counts["optional"] += len(properties.keys() - set(node.get("required", ())))
    children = [*properties.items(), *((key, each) for key in ("anyOf", "allOf") for each in node.get(key, ()))]
    if "items" in node:
        children.append(("items", node["items"]))
    for name, child in children:
        _walk(child, f"{where}.{name}", root, references, counts)
    if reference := node.get("$ref"):
        require(reference not in ("#", *references), f"{where}.$ref: recursive schemas are not supported")
        _walk(_resolve(reference, where, root), reference, root, (*references, reference), counts)


def _resolve(reference: str, where: str, root: dict) -> dict:
    require(reference.startswith("#/"), f"{where}.$ref: external references are not supported")
    node = root
    for key in reference.split("/")[1:]:
        require(key in node, f"{where}.$ref: no such definition")
        node = node[key]
    return node

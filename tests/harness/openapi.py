"""The API's description."""

import urllib.parse

import yaml

from harness.program import REPOSITORY

FILE = REPOSITORY / "openapi" / "openapi.yaml"


def load():
    """The description, with each $ref into it replaced by what it refers to."""
    document = yaml.safe_load(FILE.read_text())

    def resolved(node):
        if isinstance(node, list):
            return [resolved(item) for item in node]
        if not isinstance(node, dict):
            return node
        if not node.get("$ref", "").startswith("#/"):
            return {key: resolved(value) for key, value in node.items()}
        target = document
        for step in urllib.parse.unquote(node["$ref"]).split("/")[1:]:
            target = target[step.replace("~1", "/")]
        return resolved(target)

    return resolved(document)


def closed(schema, is_part=False):
    """`schema`, made to refuse members that it does not describe."""
    result = dict(schema)
    for key in ("items", "additionalProperties"):
        if key in schema:
            result[key] = closed(schema[key])
    for key in ("allOf", "oneOf"):
        if key in schema:
            result[key] = [closed(part, is_part=key == "allOf") for part in schema[key]]
    if "properties" in schema:
        result["properties"] = {name: closed(each) for name, each in schema["properties"].items()}
    if not is_part and ("properties" in schema or "allOf" in schema):
        result["unevaluatedProperties"] = False
    return result

"""The OpenAPI description as a plain page, which needs no script."""

import json
import re
from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

Json = Mapping[str, Any]

_HEAD = """<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>glyphwise API</title><link rel="icon" href="static/icon.svg">
<link rel="stylesheet" href="static/theme.css"><link rel="stylesheet" href="static/docs.css"></head>
<body><header class="masthead"><h1>glyphwise API</h1>
<p><a href="./">The page</a> · <a href="openapi.json">openapi.json</a></p></header><main>
"""


def write_docs(api: Json, address: str) -> str:
    example = f"curl --data-binary @formula.png '{address}api/read?top_k=3&format=typst'"
    sections = [
        _operation(method, path, operation)
        for path, methods in api["paths"].items()
        for method, operation in methods.items()
    ]
    sections += [_schema(name, schema) for name, schema in api["components"]["schemas"].items()]
    return f"{_HEAD}<pre>{escape(example)}</pre>{''.join(sections)}</main></body></html>\n"


def _operation(method: str, path: str, operation: Json) -> str:
    options = [
        (option["name"], _type(option["schema"]), option["description"])
        for option in operation.get("parameters", [])
    ]
    bodies = [
        (kind, _type(body["schema"]), body["schema"].get("description", ""))
        for kind, body in operation.get("requestBody", {}).get("content", {}).items()
    ]
    answers = [
        (status, _type(answer["content"]["application/json"]["schema"]), answer["description"])
        for status, answer in operation["responses"].items()
    ]
    tables = _table("Option", options) + _table("Body", bodies) + _table("Status", answers)
    meaning = _prose(operation["description"])
    return f"<section><h2>{method.upper()} {path}</h2><p>{meaning}</p>{tables}</section>"


def _schema(name: str, schema: Json) -> str:
    fields = [
        (key, _type(field), field.get("description", "")) for key, field in schema["properties"].items()
    ]
    return f'<section id="{name}"><h3>{name}</h3>{_table("Field", fields)}</section>'


def _table(title: str, rows: Iterable[tuple[str, str, str]]) -> str:
    body = "".join(
        f"<tr><td><code>{name}</code></td><td>{kind}</td><td>{_prose(meaning)}</td></tr>"
        for name, kind, meaning in rows
    )
    return body and f"<table><tr><th>{title}</th><th>Type</th><th>Meaning</th></tr>{body}</table>"


def _type(schema: Json) -> str:
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        return f'<a href="#{name}">{name}</a>'
    if "anyOf" in schema:
        return f"{_type(schema['anyOf'][0])}, optional"
    if "items" in schema:
        return f"list of {_type(schema['items'])}"
    if "properties" in schema:
        return f"form with {', '.join(schema['properties'])}"
    words = (
        " | ".join(schema.get("enum", [])) or schema.get("const") or schema.get("format") or schema["type"]
    )
    if "maximum" in schema:
        words += f" {schema['minimum']:g}–{schema['maximum']:g}"
    if "default" in schema:
        words += f", default {json.dumps(schema['default'])}"
    return escape(words)


def _prose(text: str) -> str:
    return re.sub(r"`(.*?)`", r"<code>\1</code>", escape(text))

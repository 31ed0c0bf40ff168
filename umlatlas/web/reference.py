"""The OpenAPI description, laid out for the page that documents it."""

from dataclasses import dataclass
from typing import Any

Schema = dict[str, Any]


@dataclass(frozen=True)
class Operation:
    method: str
    path: str
    description: str
    body_type: str | None
    parameters: list[tuple[str, str, str]]
    """The name, type and meaning of each."""
    answer: str | None


def operations(api: Schema) -> list[Operation]:
    return [
        _operation(api, method, path, described)
        for path, methods in api["paths"].items()
        for method, described in methods.items()
    ]


def records(api: Schema) -> dict[str, dict[str, str]]:
    """The type of each field of each record that an answer may hold."""
    return {
        name: {field: _type(described) for field, described in record["properties"].items()}
        for name, record in api["components"]["schemas"].items()
        if not name.startswith("Body_")
    }


def _operation(api: Schema, method: str, path: str, described: Schema) -> Operation:
    body_type, body = next(iter(described.get("requestBody", {}).get("content", {}).items()), (None, None))
    if body:
        fields = api["components"]["schemas"][_type(body["schema"])]["properties"]
    else:
        fields = {each["name"]: each["schema"] for each in described.get("parameters", ()) if each["in"] == "query"}
    parameters = [(name, _type(field), field.get("description", "")) for name, field in fields.items()]
    answer = described["responses"]["200"].get("content", {}).get("application/json")
    return Operation(
        method.upper(),
        path,
        described["description"],
        body_type,
        parameters,
        answer and _type(answer["schema"]),
    )


def _type(schema: Schema) -> str:
    match schema:
        case {"$ref": str(reference)}:
            return reference.rpartition("/")[2]
        case {"anyOf": options}:
            return " or ".join(map(_type, options))
        case {"items": item}:
            return f"[{_type(item)}]"
        case {"additionalProperties": dict(value)}:
            return f"{{name: {_type(value)}}}"
        case {"contentMediaType": _} | {"format": "binary"}:
            return "file"
    return str(schema.get("format") or schema["type"])

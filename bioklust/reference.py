"""What `bioklust methods` prints, derived from the declarations of methods, maps and options."""

import textwrap
from typing import Any

from pydantic import BaseModel

from bioklust.inputs import ReadOptions
from bioklust.methods import METHODS
from bioklust.ordination import MAPS, MapOptions
from bioklust.settings import EvaluationOptions, named

WIDTH = 100
TYPES = {"integer": "a whole number", "number": "a number", "boolean": "true or false", "string": "text"}
BOUNDS = {"minimum": "at least", "exclusiveMinimum": "above", "maximum": "at most", "exclusiveMaximum": "below"}
OPTIONS: dict[str, type[BaseModel]] = {
    "Options for reading files": ReadOptions,
    "Options for the evaluation": EvaluationOptions,
    "Options for maps": MapOptions,
}


def list_methods() -> str:
    return "\n\n".join(
        [
            _section("Methods (--method NAME)", {name: method.summary for name, method in METHODS.items()}),
            _section("Maps (--map NAME)", {name: kind.summary for name, kind in MAPS.items()}),
            *_settings(OPTIONS),
            "`bioklust methods NAME` lists a method's own parameters.",
        ]
    )


def describe_method(name: str) -> str:
    method = named("method", name, METHODS)
    about = [f"{name}: {method.title}", method.summary, f"Labels needed: {method.needs}.", f"Cite: {method.citation}"]
    heading = "\n".join(textwrap.fill(line, WIDTH) for line in about)
    return "\n\n".join([heading, *_settings({"Parameters": method.Parameters, **OPTIONS})])


def _settings(models: dict[str, type[BaseModel]]) -> list[str]:
    return [_section(f"{title} (--set NAME=VALUE)", _fields(model)) for title, model in models.items()]


def _section(title: str, entries: dict[str, str]) -> str:
    margin = max(map(len, entries), default=0) + 4
    lines = [
        textwrap.fill(text, WIDTH, initial_indent=f"  {name}".ljust(margin), subsequent_indent=" " * margin)
        for name, text in entries.items()
    ]
    return "\n".join([title, *(lines or ["  none"])])


def _fields(model: type[BaseModel]) -> dict[str, str]:
    schema = model.model_json_schema()
    return {
        name: f"{field.get('title', name)}. {field.get('description', '')} [{_values(field, schema)}{_default(field)}]"
        for name, field in schema["properties"].items()
    }


def _values(field: dict[str, Any], schema: dict[str, Any]) -> str:
    """What a field of a JSON schema accepts, in words."""
    if "$ref" in field:
        return _values(schema["$defs"][field["$ref"].rpartition("/")[2]], schema)
    if "anyOf" in field:
        return " or ".join(_values(choice, schema) for choice in field["anyOf"] if choice.get("type") != "null")
    if "enum" in field or "const" in field:
        return " | ".join(map(str, field.get("enum") or [field["const"]]))
    if field["type"] == "array":
        return "a list, separated by commas"
    return ", ".join(
        [TYPES[field["type"]], *(f"{word} {field[key]:,}" for key, word in BOUNDS.items() if key in field)]
    )


def _default(field: dict[str, Any]) -> str:
    value = field.get("default")
    if value is None or value == "":
        return ""
    text = ",".join(map(str, value)) if isinstance(value, list) else str(value)
    return f"; default {text.lower() if isinstance(value, bool) else text}"

"""What `bioklust methods` prints, derived from the declarations of methods, maps and options."""

import textwrap
from typing import Any

from pydantic import BaseModel

from bioklust.errors import ParameterError
from bioklust.inputs import ReadOptions
from bioklust.methods import METHODS
from bioklust.ordination import MAPS, MapOptions

WIDTH = 100
TYPES = {"integer": "a whole number", "number": "a number", "boolean": "true or false", "string": "text"}
BOUNDS = {"minimum": "at least", "exclusiveMinimum": "above", "maximum": "at most", "exclusiveMaximum": "below"}


def list_methods() -> str:
    return "\n\n".join(
        [
            _section("Methods (--method NAME)", {name: method.summary for name, method in METHODS.items()}),
            _section("Maps (--map NAME)", {name: kind.summary for name, kind in MAPS.items()}),
            "`bioklust methods NAME` lists a method's parameters, and the options for reading files and for maps.",
        ]
    )


def describe_method(name: str) -> str:
    if name not in METHODS:
        raise ParameterError(f"There is no method called {name}. Choose from {', '.join(METHODS)}.")
    method = METHODS[name]
    about = [f"{name}: {method.title}", method.summary, f"Labels needed: {method.needs}.", f"Cite: {method.citation}"]
    models: dict[str, type[BaseModel]] = {
        "Parameters": method.Parameters,
        "Options for reading files": ReadOptions,
        "Options for maps": MapOptions,
    }
    sections = [_section(f"{title} (--set NAME=VALUE)", _fields(model)) for title, model in models.items()]
    return "\n\n".join(["\n".join(textwrap.fill(line, WIDTH) for line in about), *sections])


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
        name: f"{field.get('description', field.get('title', ''))} [{_values(field, schema)}{_default(field)}]"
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

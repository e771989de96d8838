from typing import Any

from django.http import Http404, HttpRequest
from ninja import Field, Router, Schema

from analyses.api.refusals import or_refusal
from analyses.model_forms import about
from bioklust.inputs import ReadOptions
from bioklust.methods import METHODS
from bioklust.ordination import MapOptions
from bioklust.settings import EvaluationOptions

router = Router()


class Method(Schema):
    name: str
    title: str
    summary: str
    citation: str
    needs: str = Field(description="What must be labelled")
    parameters: dict[str, Any] = Field(description="The JSON Schema of each of its own settings")


class MethodInFull(Method):
    general_settings: dict[str, Any] = Field(description="The same, for reading, evaluation and maps")


def _settings(*models: Any) -> dict[str, Any]:
    return {name: schema for model in models for name, schema in model.model_json_schema()["properties"].items()}


def _described(name: str) -> dict[str, Any]:
    return {**about(METHODS[name]), "parameters": _settings(METHODS[name].Parameters)}


@router.get("", response=or_refusal({200: list[Method]}), url_name="methods")
def list_methods(request: HttpRequest) -> Any:
    return [_described(name) for name in METHODS]


@router.get("/{name}", response=or_refusal({200: MethodInFull}), url_name="method")
def get_method(request: HttpRequest, name: str) -> Any:
    """Everything that an analysis by this method takes in `settings`."""
    if name not in METHODS:
        raise Http404
    return _described(name) | {"general_settings": _settings(ReadOptions, EvaluationOptions, MapOptions)}

"""One flat set of settings, dealt out to the reader, the method, the evaluation and the map."""

from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from bioklust.errors import InputError, ParameterError
from bioklust.inputs import Preview, ReadOptions
from bioklust.inputs.options import applies
from bioklust.methods import METHODS
from bioklust.methods.base import Method, Parameters
from bioklust.ordination import MAPS, MapKind, MapOptions

M = TypeVar("M", bound=BaseModel)
T = TypeVar("T")


class EvaluationOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    folds: int | None = Field(
        None,
        ge=2,
        le=1000,
        title="Cross-validation folds",
        description="Into how many parts the labels are split, to be held out in turn. As many as there are labels, "
        "or more, is leave-one-out. Left empty, it suits the number of labels.",
    )


@dataclass(frozen=True)
class Settings:
    method: type[Method]
    map: MapKind
    reading: ReadOptions
    parameters: Parameters
    evaluation: EvaluationOptions
    mapping: MapOptions

    def check_suits(self, summary: Preview) -> None:
        """Refuses a method, or a setting, that has no meaning for this dataset."""
        if reason := self.method.refusal(summary):
            raise InputError(reason)
        for part in (self.reading, self.parameters, self.mapping):
            for name, field in type(part).model_fields.items():
                if not applies(field, summary.kind) and getattr(part, name) != field.default:
                    data = "a table" if summary.kind == "table" else "sequences"
                    raise ParameterError(f'"{field.title}" ({name}) does not apply to {data}. Leave it out.')


def check_settings(method: str, map: str, settings: Mapping[str, Any]) -> Settings:
    chosen, kind = named("method", method, METHODS), named("map", map, MAPS)
    known = [
        name for model in (chosen.Parameters, ReadOptions, EvaluationOptions, MapOptions) for name in model.model_fields
    ]
    given = {name: value for name, value in settings.items() if value is not None}
    if unknown := sorted(given.keys() - known):
        close = get_close_matches(unknown[0], known, 1)
        takers = [other.name for other in METHODS.values() if unknown[0] in other.Parameters.model_fields]
        hint = f"It belongs to {', '.join(takers)}." if takers else f"Did you mean {close[0]}?" if close else ""
        raise ParameterError(
            f"{method} has no setting called {unknown[0]}. {hint} See `bioklust methods {method}`.".replace("  ", " ")
        )
    if chosen.needs == "numbers":
        given.setdefault("minus_one", "class")
    parts = (
        _part(ReadOptions, given),
        _part(chosen.Parameters, given),
        _part(EvaluationOptions, given),
        _part(MapOptions, given),
    )
    return Settings(chosen, kind, *parts)


def named(kind: str, name: str, choices: Mapping[str, T]) -> T:
    if name not in choices:
        raise ParameterError(f"There is no {kind} called {name}. Choose from {', '.join(choices)}.")
    return choices[name]


def _part(model: type[M], settings: Mapping[str, Any]) -> M:
    try:
        return model(**{name: value for name, value in settings.items() if name in model.model_fields})
    except ValidationError as error:
        fault = error.errors()[0]
        reason = fault["msg"].removeprefix("Value error, ").replace("Input should", "it should")
        subject = f"{fault['loc'][0]} cannot be {fault['input']}: " if fault["loc"] else ""
        raise ParameterError(f"{subject}{reason}.") from None

"""A Django form for any pydantic model of settings, so that a setting is declared only once."""

from typing import Any

from django import forms
from pydantic import BaseModel, ValidationError

from bioklust.inputs.options import applies
from bioklust.methods.base import Method

AUTOMATIC = "automatic"


class StyledForm(forms.Form):
    """Bootstrap's classes on each widget."""

    def style(self) -> None:
        for field in self.fields.values():
            kinds: dict[type, str] = {forms.Select: "form-select", forms.CheckboxInput: "form-check-input"}
            field.widget.attrs.setdefault("class", kinds.get(type(field.widget), "form-control"))


class ModelSettingsForm(StyledForm):
    """`settings` holds only what differs from the defaults. A setting that is not sent keeps its default."""

    def __init__(self, model: type[BaseModel], data: Any = None, prefix: str | None = None, **kwargs: Any) -> None:
        self.model = model
        self.settings: dict[str, Any] = {}
        fields = {name: _field(schema) for name, schema in model.model_json_schema()["properties"].items()}
        if data is not None:
            names = {name: f"{prefix}-{name}" if prefix else name for name in fields}
            data = {sent: data.get(sent, fields[name].initial) for name, sent in names.items()}
        super().__init__(data, prefix=prefix, **kwargs)
        self.fields.update(fields)
        for name, field in model.model_fields.items():
            if isinstance(extra := field.json_schema_extra, dict) and "records" in extra:
                self.fields[name].widget.attrs["data-records"] = extra["records"]
        self.style()

    def clean(self) -> None:
        given = {name: value for name, value in self.cleaned_data.items() if value is not None}
        try:
            self.settings = self.model.model_validate(given).model_dump(mode="json", exclude_defaults=True)
        except ValidationError as error:
            for fault in error.errors():
                self.add_error(
                    str(fault["loc"][0]) if fault["loc"] else None, fault["msg"].removeprefix("Value error, ")
                )

    def keep_those_for(self, kind: str) -> None:
        """Forgets settings for the other kind of records, which the page no longer shows."""
        fields = self.model.model_fields
        self.settings = {name: value for name, value in self.settings.items() if applies(fields[name], kind)}

    @property
    def is_open(self) -> bool:
        """Whether it has something that the user should see."""
        return bool(self.errors or self.settings or self.initial)


def about(method: type[Method]) -> dict[str, str]:
    """For a template, which would call the class if it were given that."""
    return {name: getattr(method, name) for name in ("name", "title", "summary", "citation", "needs")}


def _field(schema: dict[str, Any]) -> forms.Field:
    default = schema.get("default")
    kinds = [kind for kind in schema.get("anyOf", [schema]) if kind.get("type") != "null"]
    kind = kinds[0] if len(kinds) == 1 else {}
    common = {"label": schema["title"], "help_text": schema.get("description", ""), "initial": default}
    common["required"] = False

    choices = [(value, str(value)) for value in kind.get("enum", [])]
    if kind.get("type") == "boolean":
        choices = [(False, "no"), (True, "yes")]
    if choices:
        automatic = [("", AUTOMATIC)] if default is None else []
        values = {str(value): value for value, _ in choices}
        return forms.TypedChoiceField(choices=automatic + choices, coerce=values.get, empty_value=None, **common)

    if kind.get("type") in ("integer", "number"):
        number = forms.IntegerField if kind["type"] == "integer" else forms.FloatField
        field: forms.Field = number(min_value=kind.get("minimum"), max_value=kind.get("maximum"), **common)
    else:
        field = forms.CharField(strip=False, empty_value=None if default is None else "", **common)
    if default is None:
        field.widget.attrs["placeholder"] = AUTOMATIC
    return field

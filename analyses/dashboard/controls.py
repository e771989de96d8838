"""Labelled controls, and forms that leave Dash for an ordinary Django view."""

from collections.abc import Mapping
from typing import Any

from dash import dcc, html
from django.http import HttpRequest
from django.middleware.csrf import get_token


def aria(**attributes: str) -> dict[str, Any]:
    return {f"aria-{name}": value for name, value in attributes.items()}


def options(titles: Mapping[Any, str]) -> list[dict[str, Any]]:
    return [{"label": title, "value": value} for value, title in titles.items()]


def choice(name: str, title: str, titles: Mapping[Any, str], value: Any, *beside: Any) -> html.Div:
    label = html.Label(title, htmlFor=name, className="small text-body-secondary")
    dropdown = dcc.Dropdown(options(titles), value, id=name, clearable=False, searchable=len(titles) > 12)
    heading = html.Div([label, *beside], className="d-flex justify-content-between gap-2")
    return html.Div([heading, dropdown], className="control", id=f"{name}-control")


def button(text: str, look: str = "outline-secondary", **properties: Any) -> html.Button:
    return html.Button(text, className=f"btn btn-sm btn-{look}", **properties)


def hidden(name: str, **properties: Any) -> html.Div:
    return html.Div(dcc.Input(type="hidden", name=name, **properties), hidden=True)


def post_form(request: HttpRequest, action: str, children: list[Any], **properties: Any) -> html.Form:
    token = hidden("csrfmiddlewaretoken", value=get_token(request))
    return html.Form([token, *children], action=action, method="post", **properties)

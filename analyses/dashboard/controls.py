"""Labelled controls, and forms that leave Dash for an ordinary Django view."""

from collections.abc import Mapping
from typing import Any

from dash import dcc, html
from django.http import HttpRequest
from django.middleware.csrf import get_token


def aria(**attributes: str) -> dict[str, Any]:
    return {f"aria-{name}": value for name, value in attributes.items()}


def options(titles: Mapping[Any, str]) -> list[html.Option]:
    return [html.Option(title, value=str(value)) for value, title in titles.items()]


def choice(
    name: str, title: str, titles: Mapping[Any, str], value: str, *beside: Any, hidden: bool = False
) -> html.Div:
    """The browser's own menu, which suits phones and screen readers better than Dash's.

    html.Select has no `value`, so it is spelled out here, and dashboard.js reports its changes.
    """
    properties = {"id": name, "value": value, "children": options(titles), "className": "form-select form-select-sm"}
    menu: Any = {"namespace": "dash_html_components", "type": "Select", "props": properties}
    label = html.Label(title, htmlFor=name, className="text-body-secondary")
    heading = html.Div([label, *beside], className="d-flex justify-content-between gap-2")
    return html.Div([heading, menu], className="control", id=f"{name}-control", hidden=hidden)


def tick(name: str, text: str, spoken: str, checked: bool = False, hidden: bool = False) -> html.Button:
    """A checkbox whose value is `aria-checked`. Screen readers take Dash's own for a list."""
    return html.Button(
        text,
        id=name,
        role="checkbox",
        className="tick",
        hidden=hidden,
        **aria(checked=str(checked).lower(), label=spoken),
    )


def tabs(titles: Mapping[str, str], panel: str) -> html.Div:
    """dashboard.js puts the chosen one in the store "tab". Dash's own tabs cannot be reached by keyboard."""
    first = next(iter(titles))
    buttons = [
        html.Button(
            title,
            value=name,
            role="tab",
            className="nav-link",
            tabIndex=0 if name == first else -1,
            **aria(selected=str(name == first).lower(), controls=panel),
        )
        for name, title in titles.items()
    ]
    strip = html.Div(buttons, id="tabs", role="tablist", className="nav nav-underline border-bottom row-gap-0")
    return html.Div([strip, dcc.Store(id="tab")])


def button(text: str, look: str = "outline-secondary", **properties: Any) -> html.Button:
    return html.Button(text, className=f"btn btn-sm btn-{look}", **properties)


def hidden(name: str, **properties: Any) -> html.Div:
    return html.Div(dcc.Input(type="hidden", name=name, **properties), hidden=True)


def post_form(request: HttpRequest, action: str, children: list[Any], **properties: Any) -> html.Form:
    token = hidden("csrfmiddlewaretoken", value=get_token(request))
    return html.Form([token, *children], action=action, method="post", **properties)

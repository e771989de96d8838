from typing import Any

from ninja import Field, Schema


class Refusal(Schema):
    detail: str = Field(description="The cause and the remedy")
    setting: str | None = Field(None, description="Where a file can be read in several ways, the setting that decides")
    choices: list[str] | None = Field(None, description="The values that it can take")


def or_refusal(answers: dict[int, Any], *statuses: int) -> dict[int, Any]:
    """An operation's answers, with the refusals that any may give and those that this one adds."""
    return answers | dict.fromkeys((401, 404, 422, *statuses), Refusal)


def download(content_type: str) -> dict[str, Any]:
    """The OpenAPI description of an answer that is a file."""
    content = {content_type: {"schema": {"type": "string", "format": "binary"}}}
    return {"responses": {200: {"description": "The file", "content": content}}}

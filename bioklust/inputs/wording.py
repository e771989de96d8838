"""Pieces of messages and notices."""

from collections.abc import Collection
from itertools import islice


def shorten(text: str, width: int = 60) -> str:
    text = "".join(letter if letter.isprintable() else " " for letter in text[: width + 1])
    return text if len(text) <= width else text[:width] + "…"


def some(names: Collection[str], most: int = 5) -> str:
    """The first few, and how many more there are."""
    shown = ", ".join(map(shorten, islice(names, most)))
    return shown if len(names) <= most else f"{shown} and {len(names) - most:,} more"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"

"""How a map is looked at, and how each record is then drawn. The Plotly and the Matplotlib map both start here."""

from dataclasses import dataclass

import numpy as np

from bioklust.errors import ParameterError
from bioklust.report import columns
from bioklust.report.palette import FIXED, INK, OTHER, SHAPES, Style, short_names
from bioklust.result import Result


@dataclass(frozen=True)
class MapView:
    map: str
    axes: tuple[int, ...] = (0, 1)  # across, up and, in 3D, a third
    flips: tuple[int, ...] = ()  # places in `axes` whose sign is changed
    colour_by: str = "label"
    shape_by: str = ""  # empty: shapes tell apart the groups that share a colour

    @classmethod
    def default(cls, result: Result, map: str | None = None) -> "MapView":
        name = map or result.run.map
        in_3d = result.maps[name].opens_in_3d and len(result.maps[name].axes) > 2
        return cls(name, (0, 1, 2) if in_3d else (0, 1), colour_by=columns.default_colour(result))

    def check(self, result: Result) -> None:
        """For a view that comes from outside."""
        axes = range(len(result.maps[self.map].axes) if self.map in result.maps else 0)
        if len(self.axes) not in (2, 3) or any(axis not in axes for axis in self.axes):
            raise ParameterError("This result has no such map or axes. Reload the page.")
        shapes_known = not self.shape_by or self.shape_by in columns.shape_columns(result)
        if self.colour_by not in columns.colour_columns(result) or not shapes_known:
            raise ParameterError("This result has no such column to colour or shape by. Reload the page.")

    @property
    def in_3d(self) -> bool:
        return len(self.axes) == 3

    def coordinates(self, result: Result) -> np.ndarray:
        """(records, 2 or 3), flipped."""
        return self._seen(result.maps[self.map].coordinates)

    def backdrop(self, result: Result) -> np.ndarray | None:
        backdrop = result.maps[self.map].backdrop
        return None if backdrop is None else self._seen(backdrop)

    def _seen(self, points: np.ndarray) -> np.ndarray:
        signs = [-1 if place in self.flips else 1 for place in range(len(self.axes))]
        return (points[:, list(self.axes)] * signs).astype(np.float32)

    def axis_titles(self, result: Result) -> list[str]:
        return [result.maps[self.map].axis_title(axis) for axis in self.axes]


@dataclass(frozen=True)
class Series:
    """Records that are drawn alike."""

    name: str  # the whole name of their colour's key; empty on a continuous scale
    rows: np.ndarray
    colour: str | None  # None: by Drawing.values on palette.SCALE
    shape: str  # a key of palette.SHAPES
    known: bool  # they came with a label: draw them larger, with a dark outline


@dataclass(frozen=True)
class Key:
    """A line of the legend."""

    heading: str
    text: str
    style: Style
    known: bool = False
    name: str | None = None  # of the series that it stands for, if it is a colour's key


KNOWN = Key("Label", "known", Style("#FFFFFF"), known=True)
EARLIER = Key("Behind", "earlier records", Style("#D5D9DD"))
PREDICTED = Key("Label", "predicted", Style("#6C757D"))


@dataclass(frozen=True)
class Drawing:
    series: list[Series]  # back to front; records with no place on the map are left out
    keys: list[Key]
    colour_title: str
    values: np.ndarray | None  # for each record, when colours are on a continuous scale


def drawing(result: Result, view: MapView) -> Drawing:
    title = columns.column_title(result, view.colour_by)
    values = columns.numbers(result, view.colour_by)
    if values is None:
        colour_codes, keys = _colour_keys(columns.categories(result, view.colour_by), title, bool(view.shape_by))
        colours: list[Key | None] = [*keys]
    else:
        colour_codes = (~np.isfinite(values)).astype(np.int64)
        keys = [Key(title, "no value", FIXED[""], name="no value")] if colour_codes.any() else []
        colours = [None, *keys]
    shape_codes, shape_keys = _shape_keys(result, view.shape_by) if view.shape_by else (0, [])
    known = columns.known_rows(result)

    codes = ((colour_codes * len(SHAPES) + shape_codes) * 2 + known).astype(np.int16)
    placed = np.flatnonzero(np.isfinite(view.coordinates(result)).all(axis=1))
    placed = placed[np.argsort(codes[placed], kind="stable")]
    series = []
    for rows in np.split(placed, np.flatnonzero(np.diff(codes[placed])) + 1) if len(placed) else []:
        colour_code, shape_code = divmod(codes[rows[0]] // 2, len(SHAPES))
        key = colours[colour_code]
        shape = shape_keys[shape_code].style.shape if shape_keys else key.style.shape if key else "circle"
        series.append(Series((key and key.name) or "", rows, key and key.style.colour, shape, bool(known[rows[0]])))
    series.sort(key=lambda one: (one.known, -len(one.rows)))

    keys += shape_keys
    if known.any():
        keys.append(KNOWN)
    if known.any() and not known.all():
        keys.append(PREDICTED)
    if result.maps[view.map].backdrop is not None:
        keys.append(EARLIER)
    return Drawing(series, keys, title, values)


def _colour_keys(found: columns.Categories, title: str, shaped: bool) -> tuple[np.ndarray, list[Key]]:
    names = [name or "no value" for name in found.names] + [f"{found.others:,} others"] * bool(found.others)
    counts = np.bincount(found.codes, minlength=len(names))
    return found.codes, [
        Key(title, f"{short} ({count:,})", Style(style.colour) if shaped else style, name=name)
        for name, short, count, style in zip(names, short_names(names), counts, [*found.styles, OTHER], strict=False)
    ]


def _shape_keys(result: Result, column: str) -> tuple[np.ndarray, list[Key]]:
    """The commonest values get a shape each. Where there are too many, the rest share the last."""
    found = columns.categories(result, column)
    counts = np.bincount(found.codes, minlength=len(found.names) + 1)[:-1]
    total = len(found.names) + found.others
    kept = np.sort(np.argsort(-counts, kind="stable")[: len(SHAPES) - (total > len(SHAPES))])
    places = np.full(len(found.names) + 1, len(kept))
    places[kept] = np.arange(len(kept))
    names = short_names(found.names[code] or "no value" for code in kept)
    names += [f"{total - len(kept):,} others"] * (total > len(kept))
    title = f"Shape: {columns.column_title(result, column)}"
    return places[found.codes], [
        Key(title, name, Style(INK, shape)) for name, shape in zip(names, SHAPES, strict=False)
    ]

"""Places, and the four metrics between them, as instance files give them."""

from collections.abc import Sequence
from typing import Annotated, Protocol

from msgspec import Meta

from lmdbench._core.errors import InputError
from lmdbench._core.fields import Coordinate, Pace, Positive, Record, Whole

MOST_RECTANGLES = 200


class Place(Protocol):
    """A depot, order, request, stop or crowd courier.

    Coordinates are metres. They are None only on a `matrix` day, and `row` only off one.
    """

    @property
    def x(self) -> int | None: ...
    @property
    def y(self) -> int | None: ...
    @property
    def row(self) -> int | None: ...


class Point(Record, frozen=True):
    """A place and nothing more."""

    x: Coordinate | None = None
    y: Coordinate | None = None
    row: Whole | None = None


class Manhattan(Record, frozen=True, tag_field="kind", tag="manhattan"):
    """The east-west plus the north-south distance."""


class Euclidean(Record, frozen=True, tag_field="kind", tag="euclidean"):
    """Straight lines, each rounded to the nearest metre."""


class Rectangle(Record, frozen=True):
    """A block that streets do not cross. Its edges are passable."""

    x_min: Coordinate
    y_min: Coordinate
    x_max: Coordinate
    y_max: Coordinate


class Grid(Record, frozen=True, tag_field="kind", tag="grid"):
    """Streets at every multiple of `spacing` metres, around blocked rectangles."""

    spacing: Positive = 100
    blocked: Annotated[tuple[Rectangle, ...], Meta(max_length=MOST_RECTANGLES)] = ()


class Matrix(Record, frozen=True, tag_field="kind", tag="matrix"):
    """Given metres, and perhaps seconds at the pace `seconds_per_km`, from row to column."""

    lengths: tuple[tuple[Whole, ...], ...]
    durations: tuple[tuple[Whole, ...], ...] | None = None
    seconds_per_km: Pace | None = None


Metric = Manhattan | Euclidean | Grid | Matrix


def coordinates(place: Place) -> tuple[int, int]:
    """The coordinates of a place that must have them."""
    if place.x is None or place.y is None:
        raise ValueError(f"{place!r} has no coordinates")
    return place.x, place.y


def check_places(metric: Metric, places: Sequence[tuple[str, Place]]) -> None:
    """Refuse a metric that cannot measure between all these (field, place) pairs."""
    if isinstance(metric, Matrix):
        _check_matrix(metric, places)
        if all(place.x is None and place.y is None for _, place in places):
            return
    for field, place in places:
        if place.x is None or place.y is None:
            reason = "give coordinates for every place" + (
                " or for none" if isinstance(metric, Matrix) else ""
            )
            raise InputError(f"{field}.{'x' if place.x is None else 'y'} is missing; {reason}")
        if place.row is not None and not isinstance(metric, Matrix):
            raise InputError(f"{field}.row is {place.row}, but only a matrix metric has rows")
    if isinstance(metric, Grid):
        _check_grid(metric, places)


def _check_matrix(metric: Matrix, places: Sequence[tuple[str, Place]]) -> None:
    size = len(metric.lengths)
    for name, table in ("lengths", metric.lengths), ("durations", metric.durations):
        if table is not None and len(table) != size:
            raise InputError(f"metric.{name} has {len(table)} rows, but metric.lengths has {size}")
        for index, row in enumerate(table or ()):
            if len(row) != size:
                raise InputError(
                    f"metric.{name}[{index}] has {len(row)} entries, but there are {size} rows"
                )
    if (metric.durations is None) != (metric.seconds_per_km is None):
        missing = "durations" if metric.durations is None else "seconds_per_km"
        raise InputError(
            f"metric.{missing} is missing; durations come with the seconds_per_km they stand for"
        )
    for field, place in places:
        if place.row is None:
            raise InputError(f"{field}.row is missing; on a matrix, every place names its row")
        if place.row >= size:
            raise InputError(f"{field}.row is {place.row}, but the rows are 0 to {size - 1}")


def _check_grid(metric: Grid, places: Sequence[tuple[str, Place]]) -> None:
    def require_street(field: str, value: int) -> None:
        if value % metric.spacing:
            raise InputError(f"{field} is {value}, but streets lie every {metric.spacing} m")

    for index, block in enumerate(metric.blocked):
        for name in block.__struct_fields__:
            require_street(f"metric.blocked[{index}].{name}", getattr(block, name))
        for axis, low, high in ("x", block.x_min, block.x_max), ("y", block.y_min, block.y_max):
            if high <= low:
                raise InputError(
                    f"metric.blocked[{index}].{axis}_max is {high}, not above its {axis}_min {low}"
                )
    for field, place in places:
        x, y = coordinates(place)
        require_street(f"{field}.x", x)
        require_street(f"{field}.y", y)
        for index, block in enumerate(metric.blocked):
            if block.x_min < x < block.x_max and block.y_min < y < block.y_max:
                raise InputError(f"{field} is at ({x}, {y}), inside metric.blocked[{index}]")

"""Where an environment's days come from."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from lmdbench._core.errors import InputError, show
from lmdbench._days.generation import generate, track_of
from lmdbench._days.selection import Instances, load_days
from lmdbench._tracks import TRACKS, Day


class DaySource:
    """Endless training days of one or more families or, if they are given, the user's own days."""

    def __init__(
        self, track: str, family: str | Sequence[str], instances: Instances = None
    ) -> None:
        self._track = track
        self._families = [family] if isinstance(family, str) else list(family)
        self._days = [] if instances is None else load_days(instances=instances)
        if not self._families and not self._days:
            raise InputError("family is empty")
        for name in self._families:
            self._require_track(f"family {name}", track_of(name).name)
        for day in self._days:
            self._require_track(f"day {day.name}", day.track)

    def draw(self, random: np.random.Generator, options: Mapping[str, Any] | None = None) -> Any:
        """The day in `options`, or else a random one."""
        if unknown := [key for key in options or () if key != "day"]:
            raise InputError(f"reset has no option {show(unknown[0])}; its only one is 'day'")
        if options:
            day = options["day"]
            if not isinstance(day, Day):
                raise InputError(f"day is {show(day)}, but must be a Day, as `generate` returns")
            self._require_track(f"day {day.name}", day.track)
            return day
        if self._days:
            return self._days[random.integers(len(self._days))]
        family = self._families[random.integers(len(self._families))]
        return generate(family, int(random.integers(2**63)), purpose="train")[0]

    def _require_track(self, what: str, track: str) -> None:
        if track != self._track:
            raise InputError(
                f"{what} is of the {TRACKS[track].name} track, "
                f"but this environment plays {self._track}"
            )

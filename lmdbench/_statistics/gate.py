"""The regression gate's rule, from each day's log cost ratio to a finding per track and family."""

import math
from collections.abc import Mapping, Sequence
from typing import Literal

import msgspec
import numpy as np
from scipy import special

from lmdbench._statistics.paired import Sample, to_change

TOLERANCE = 0.01
FALSE_ALARMS = 0.05
FEWEST_DAYS = 4
# These three lie on top of the tolerance.
TRACK_DOUBT = 0.05  # A track passes only if its days rule out a worsening this large.
FAMILY_DOUBT = 0.25  # A family this much worse never passes, significant or not.
GROSS = 0.5  # Worse by this on a track, with no day better, needs no test.

Status = Literal["ok", "regressed", "undecided"]
Ratios = Mapping[str, Mapping[str, Sample]]
"""By track and then by family, each day's log(new cost / stored cost)."""


class Finding(msgspec.Struct, frozen=True, kw_only=True):
    """The verdict on a family or, where `family` is None, on a whole track.

    `change` is that of the geometric mean cost: 0.03 is 3% dearer. The true change lies above
    `at_least`, at this finding's share of the false alarms, and below `at_most`, with 95%
    confidence. One day gives neither.
    """

    track: str
    family: str | None
    days: int
    changed_days: int
    change: float
    at_least: float | None
    at_most: float | None
    status: Status


def judge(ratios: Ratios, tolerance: float = TOLERANCE) -> list[Finding]:
    """The tracks share the false alarms; each gives half of its share to its families."""
    findings = []
    for track, families in ratios.items():
        level = FALSE_ALARMS / len(ratios) / (2 if len(families) > 1 else 1)
        findings.append(_test(track, None, list(families.values()), level, tolerance))
        if len(families) > 1:
            findings += [
                _test(track, family, [days], level / len(families), tolerance)
                for family, days in families.items()
            ]
    return findings


def _test(
    track: str, family: str | None, samples: Sequence[Sample], level: float, tolerance: float
) -> Finding:
    values = np.concatenate(samples)
    days, mean = len(values), float(values.mean())
    change, at_least, at_most = to_change(mean), None, None
    if days > 1:
        error = float(values.std(ddof=1)) / math.sqrt(days)
        at_least = to_change(mean - error * special.stdtrit(days - 1, 1 - level))
        at_most = to_change(mean + error * special.stdtrit(days - 1, 0.95))
    status: Status = "ok"
    if days >= FEWEST_DAYS and at_least is not None and at_most is not None:
        gross = family is None and change > tolerance + GROSS and values.min() >= 0
        if gross or at_least > tolerance:
            status = "regressed"
        elif family is None and at_most > tolerance + TRACK_DOUBT:
            status = "undecided"
    elif family is None and values.any():
        status = "undecided"
    if status == "ok" and change > tolerance + FAMILY_DOUBT:
        status = "undecided"
    return Finding(
        track=track,
        family=family,
        days=days,
        changed_days=int(np.count_nonzero(values)),
        change=change,
        at_least=at_least,
        at_most=at_most,
        status=status,
    )

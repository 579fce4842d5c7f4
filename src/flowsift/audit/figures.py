"""The paper's six figures, as coordinates for the report's SVG."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from flowsift.audit.records import Record

WIDTH, HEIGHT = 300, 180  # of the area inside the axes

_BINS = 10
_TREND_POINTS = 30
_TREND_SPAN = 0.75
_LEAST_FOR_TREND = 8

Floats = NDArray[np.float64]
Groups = Mapping[str, Sequence[Record]]


class Tick(NamedTuple):
    at: float
    text: str


class Series(NamedTuple):
    """SVG paths."""

    name: str
    dots: str = ""
    trend: str = ""
    bars: str = ""


class Figure(NamedTuple):
    title: str
    x_title: str
    y_title: str
    x_ticks: list[Tick]
    y_ticks: list[Tick]
    series: list[Series]


class _Axis:
    """Sizes and times spread over decades, so they get a logarithmic scale, and one that has a zero."""

    def __init__(self, values: Floats, log: bool) -> None:
        self._scale = np.log1p if log else np.positive
        low, high = float(values.min()), float(values.max())
        if log:
            marks = [0, *(step * 10**power for power in range(12) for step in (1, 3))]
            first = max(place for place, mark in enumerate(marks) if mark <= low)
            last = min(place for place, mark in enumerate(marks) if mark >= high and place > first)
            self._marks: list[float] = [*marks[first : last + 1]]
        else:
            low = min(low, 0)
            rough = (high - low) / 5 or 1
            step = next(
                s for s in (m * 10 ** math.floor(math.log10(rough)) for m in (1, 2, 5, 10)) if s >= rough
            )
            first, last = math.floor(low / step), math.ceil(high / step - 1e-9)
            self._marks = [place * step for place in range(first, max(last, first + 1) + 1)]

    def shares(self, values: Floats) -> Floats:
        low, high = self._scale([self._marks[0], self._marks[-1]])
        shares: Floats = (self._scale(values) - low) / (high - low)
        return shares

    def ticks(self) -> list[Tick]:
        shares = self.shares(np.array(self._marks, float))
        return [Tick(float(at), f"{mark:,.10g}") for at, mark in zip(shares, self._marks, strict=True)]


def figures(groups: Groups) -> list[Figure]:
    """Those for which there is something to draw."""
    size = "Tokens before"
    made = [
        _scatter(
            ("Final against initial size", size, "Tokens after"),
            groups,
            lambda one: [(one.tokens_before, one.tokens_after)],
            log=(True, True),
        ),
        _scatter(
            ("Reduction against size", size, "Removed, % of the removable"),
            groups,
            lambda one: [(one.tokens_before, 100 * (one.reduction_of_removable or 0))],
            log=(True, False),
        ),
        _kept_beyond_protected(groups),
        _scatter(
            ("Probability along the reduction", "Tokens removed, %", "Probability or score"),
            groups,
            lambda one: [
                (100 - 100 * tokens / max(one.tokens_before, 1), score)
                for tokens, score in one.trace
                if score is not None
            ],
            log=(False, False),
        ),
        _histogram(
            ("Attention overlap", "Overlap, % (lower end of each bin)"),
            groups,
            lambda one: None if one.overlap is None else int(one.overlap * _BINS + 1e-9),
            [str(100 * place // _BINS) for place in range(_BINS + 1)],
        ),
        _scatter(
            ("Time against tokens removed", "Tokens removed", "Milliseconds"),
            groups,
            lambda one: [(one.tokens_before - one.tokens_after, 1000 * one.seconds)],
            log=(True, True),
        ),
    ]
    return [figure for figure in made if figure]


def loess(x: Floats, y: Floats, at: Floats) -> Floats:
    """A line through the neighbours of each point, weighted by the tricube of their distance."""
    fitted = []
    for centre in at:
        distances = np.abs(x - centre)
        reach = 1.001 * np.quantile(distances, _TREND_SPAN) + 1e-9
        weights = np.clip(1 - (distances / reach) ** 3, 0, None) ** 3
        mean_x, mean_y = np.average(x, weights=weights), np.average(y, weights=weights)
        spread = weights @ (x - mean_x) ** 2
        slope = weights @ ((x - mean_x) * (y - mean_y)) / spread if spread > 1e-12 else 0
        fitted.append(mean_y + slope * (centre - mean_x))
    return np.array(fitted)


def _scatter(
    titles: tuple[str, str, str],
    groups: Groups,
    points_of: Callable[[Record], Iterable[tuple[float, float]]],
    log: tuple[bool, bool],
) -> Figure | None:
    points = {name: [point for one in group for point in points_of(one)] for name, group in groups.items()}
    clouds = {name: np.array(found, float).T for name, found in points.items() if found}
    if not clouds:
        return None
    across, up = map(_Axis, np.hstack(list(clouds.values())), log)
    series = []
    for name, cloud in clouds.items():
        x, y = across.shares(cloud[0]), up.shares(cloud[1])
        # One dot to a pixel, so that the page does not grow with the data.
        pixels = np.unique(np.rint([x * WIDTH, (1 - y) * HEIGHT]).astype(int), axis=1)
        series.append(Series(name, "".join(f"M{a} {b}h0" for a, b in pixels.T), _trend(x, y)))
    return Figure(*titles, across.ticks(), up.ticks(), series)


def _trend(x: Floats, y: Floats) -> str:
    if len(x) < _LEAST_FOR_TREND or x.min() == x.max():
        return ""
    # Only where there are points: in a gap between them the fit would swing wildly.
    at = np.unique([x[np.abs(x - mark).argmin()] for mark in np.linspace(x.min(), x.max(), _TREND_POINTS)])
    line = zip(at * WIDTH, (1 - loess(x, y, at).clip(0, 1)) * HEIGHT, strict=True)
    return "M" + "L".join(f"{a:.1f} {b:.1f}" for a, b in line)


def _kept_beyond_protected(groups: Groups) -> Figure | None:
    starts = [0, 1, 2, 3, 4, 5, 7, 10, 20, 50, 100]
    return _histogram(
        ("Tokens kept beyond the protected ones", "Tokens (lower end of each bin)"),
        groups,
        lambda one: sum(one.tokens_after - one.tokens_protected >= start for start in starts[1:]),
        [*map(str, starts)],
    )


def _histogram(
    titles: tuple[str, str], groups: Groups, bin_of: Callable[[Record], int | None], names: Sequence[str]
) -> Figure | None:
    bins = {
        name: [place for place in map(bin_of, group) if place is not None] for name, group in groups.items()
    }
    shares = {
        name: 100 * np.bincount(found, minlength=len(names)) / len(found)
        for name, found in bins.items()
        if found
    }
    if not shares:
        return None
    up, room = _Axis(np.hstack(list(shares.values())), log=False), WIDTH / len(names)
    width = 0.8 * room / len(shares)
    series = []
    for number, (name, heights) in enumerate(shares.items()):
        bars = (
            f"M{(place + 0.1) * room + number * width:.1f} {HEIGHT}"
            f"v{-height * HEIGHT:.1f}h{width:.1f}V{HEIGHT}z"
            for place, height in enumerate(up.shares(heights))
        )
        series.append(Series(name, bars="".join(bars)))
    ticks = [Tick((place + 0.5) / len(names), name) for place, name in enumerate(names)]
    return Figure(*titles, "Programs, %", ticks, up.ticks(), series)

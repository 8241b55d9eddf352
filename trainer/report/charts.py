"""Charts as inline SVG, coloured by the page's style sheet."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from markupsafe import Markup

from askwise.trainer.evaluation import Estimate

WIDTH, HEIGHT = 520, 300
LEFT, RIGHT, TOP, BOTTOM = 58, 500, 10, 256  # of the plotting area
COLOURS = 7

Point = tuple[Estimate, Estimate]


class Axis(NamedTuple):
    title: str
    percent: bool = False
    from_zero: bool = True


class _Scale:
    """Round ticks that cover some values, and the places of values between two pixels."""

    def __init__(self, axis: Axis, values: Iterable[Estimate], start: int, end: int) -> None:
        bounds = [bound for value in values for bound in value] + [0.0] * axis.from_zero
        low, high = min(bounds), max(bounds)
        least = (high - low or 1) / 6
        unit = 10.0 ** math.floor(math.log10(least))
        step = next(n * unit for n in (1, 2, 5, 10) if n * unit >= least)
        first = math.floor(low / step + 1e-9)
        last = max(math.ceil(high / step - 1e-9), first + 1)
        self.ticks = [n * step for n in range(first, last + 1)]
        self._percent, self._start, self._end = axis.percent, start, end

    def __call__(self, value: float) -> float:
        share = (value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0])
        return round(self._start + share * (self._end - self._start), 1)

    def label(self, tick: float) -> str:
        if self._percent:
            return f"{tick * 100:g}%"
        return f"{tick / 1000:,g}k" if abs(tick) >= 10_000 else f"{tick:,g}"


def exact(x: float, y: float) -> Point:
    return Estimate(x, x, x), Estimate(y, y, y)


def plot(
    series: Mapping[str, Sequence[Point]], across: Axis, up: Axis, fill: bool = False
) -> Markup:
    """Lines in bands that show their intervals. A lone point is a dot, with a cross for them."""
    points = [point for line in series.values() for point in line]
    x = _Scale(across, (point[0] for point in points), LEFT, RIGHT)
    y = _Scale(up, (point[1] for point in points), BOTTOM, TOP)
    parts = [_tag("path", d=f"M{LEFT} {y(tick)}H{RIGHT}", class_="grid") for tick in y.ticks]
    parts += [_tag("text", y.label(t), x=LEFT - 6, y=y(t), class_="end") for t in y.ticks]
    parts += [_tag("text", x.label(t), x=x(t), y=BOTTOM + 13) for t in x.ticks]
    parts.append(_tag("text", across.title, x=(LEFT + RIGHT) / 2, y=HEIGHT - 10))
    parts.append(_tag("text", up.title, transform=f"translate(8 {BOTTOM / 2}) rotate(-90)"))
    for index, (name, line) in enumerate(series.items()):
        if len(line) == 1:
            a, b = line[0]
            cross = f"M{x(a.low)} {y(b.mean)}H{x(a.high)}M{x(a.mean)} {y(b.low)}V{y(b.high)}"
            marks = [_tag("circle", cx=x(a.mean), cy=y(b.mean), r=5), _tag("path", d=cross)]
        else:
            band = [(a.mean, b.high) for a, b in line]
            band += [(a.mean, 0 if fill else b.low) for a, b in reversed(line)]
            marks = [
                _tag("polygon", points=" ".join(f"{x(a)},{y(b)}" for a, b in band)),
                _tag("polyline", points=" ".join(f"{x(a.mean)},{y(b.mean)}" for a, b in line)),
            ]
        parts.append(_tag("g", _tag("title", name), *marks, class_=_colour(index)))
    keys = [_tag("span", name, class_=_colour(index)) for index, name in enumerate(series)]
    legend = _tag("p", *keys, class_="legend") if len(keys) > 1 else Markup()
    return _svg(f"{up.title} against {across.title}", parts) + legend


def flows(
    counts: Mapping[tuple[str, str], int], sources: Sequence[str], targets: Sequence[str]
) -> Markup:
    """A Sankey diagram. A ribbon is labelled with its share of its source, if there is room."""
    gap, left, right = 16, 135, 385
    totals: Counter[str] = Counter()
    for pair, count in counts.items():
        totals.update(dict.fromkeys(pair, count))
    unit = (HEIGHT - gap * max(len(sources), len(targets))) / max(sum(counts.values()), 1)
    tops, ribbons, labels = {}, [], []
    for names, x, text_x, side in (
        (sources, left - 6, left - 12, "end"),
        (targets, right, right + 12, "start"),
    ):
        present = [name for name in names if totals[name]]
        space = gap * max(len(sources), len(targets)) / max(len(present), 1)
        y = space / 2
        for name in present:
            tops[name], height = y, totals[name] * unit
            colour = _colour(targets.index(name)) if name in targets else ""
            labels.append(_tag("rect", x=x, y=y, width=6, height=max(height, 1), class_=colour))
            labels.append(_tag("text", name, x=text_x, y=y + height / 2, class_=f"{side} ink"))
            y += height + space
    for source in sources:
        for index, target in enumerate(targets):
            if count := counts.get((source, target), 0):
                width, share = count * unit, f"{count / totals[source]:.0%}"
                a, b, middle = tops[source] + width / 2, tops[target] + width / 2, WIDTH / 2
                tops[source], tops[target] = a + width / 2, b + width / 2
                curve = f"M{left} {a:.1f}C{middle} {a:.1f} {middle} {b:.1f} {right} {b:.1f}"
                tip = _tag("title", f"{source}: {target.lower()}, {share} of {totals[source]:,}")
                style = f"ribbon {_colour(index)}"
                ribbons.append(_tag("path", tip, d=curve, stroke_width=width, class_=style))
                if width >= 10:
                    labels.append(_tag("text", share, x=left + 4, y=a, class_="start ink"))
    return _svg("The action taken in each situation", ribbons + labels)


def heat_map(header: Sequence[str], rows: Sequence[tuple[str, Sequence[float]]]) -> Markup:
    """A table of shares, each cell as dark as it is large."""
    most = max(max(shares) for _, shares in rows) or 1
    lines = [_tag("tr", *(_tag("th", text) for text in header))]
    for name, shares in rows:
        cells = [
            _tag("td", f"{share:.0%}" if share > 0.005 else "", style=f"--heat:{share / most:.0%}")
            for share in shares
        ]
        lines.append(_tag("tr", _tag("th", name), *cells))
    return _tag("table", *lines, class_="heat")


def _colour(index: int) -> str:
    return f"c{index % COLOURS}"


def _svg(label: str, parts: Sequence[Markup]) -> Markup:
    return _tag("svg", *parts, viewBox=f"0 0 {WIDTH} {HEIGHT}", role="img", aria_label=label)


def _tag(name: str, /, *children: str, **attributes: object) -> Markup:
    pairs = Markup().join(
        Markup(' {}="{}"').format(
            key.strip("_").replace("_", "-"), round(value, 2) if isinstance(value, float) else value
        )
        for key, value in attributes.items()
    )
    return Markup("<{0}{1}>{2}</{0}>").format(name, pairs, Markup().join(children))

"""The chart of accuracy against popularity: its points, its axis ticks and its SVG rendering."""

import math
from dataclasses import dataclass
from html import escape
from typing import NamedTuple

from seatmate.evaluation.metrics import Estimate
from seatmate.evaluation.results import Evaluation

# The size of the SVG and the edges of its plot area, in pixels.
WIDTH, HEIGHT = 720, 420
PLOT_LEFT, PLOT_TOP, PLOT_RIGHT, PLOT_BOTTOM = 70, 20, 610, 365
MAX_TICK_STEPS = 6
# The approximate size of a character in the 12-pixel font.
CHARACTER_WIDTH, LINE_HEIGHT = 7, 14
MARKER_RADIUS, LABEL_OFFSET = 5, 8
POINT_COLOR, SWEEP_COLOR, GRID_COLOR = "#1f6fb2", "#d9822b", "#ddd"


@dataclass(frozen=True)
class ChartPoint:
    """One run in the chart.

    Attributes:
        is_in_weight_sweep: Whether the run has the method and settings for which the plan varies
            the popularity weight.
        popularity: The mean popularity of the run's lists.
    """

    label: str
    popularity_weight: float
    is_in_weight_sweep: bool
    popularity: float
    ndcg: float


class _Box(NamedTuple):
    """A rectangle in pixels, with y increasing downward."""

    left: float
    top: float
    right: float
    bottom: float

    def has_overlap(self, other: _Box) -> bool:
        return (
            self.left < other.right
            and other.left < self.right
            and self.top < other.bottom
            and other.top < self.bottom
        )


def build_chart_points(evaluation: Evaluation, history_size: int | None) -> list[ChartPoint]:
    """Return a point for each run at `history_size` that has an NDCG and a popularity."""
    first_run, has_sweep = evaluation.plan.list_runs()[0], any(evaluation.plan.dial)
    points = []
    for result in evaluation.results:
        ndcg, popularity = result.metrics.get("ndcg"), result.metrics.get("popularity")
        if result.told == history_size and ndcg and popularity:
            is_swept = (result.method, result.settings) == (first_run.method, first_run.settings)
            points.append(
                ChartPoint(
                    result.label, result.dial, has_sweep and is_swept, popularity.value, ndcg.value
                )
            )
    return points


def compute_ticks(low: float, high: float, max_steps: int) -> dict[float, str]:
    """Return evenly spaced tick values that span [`low`, `high`], each with its label.

    The step is 1, 2 or 5 times a power of ten, and there are at most max(`max_steps`, 2) steps.
    `low` must be non-negative.
    """
    if high <= low:
        low, high = 0, high or 1
    max_steps = max(max_steps, 2)
    exponent = math.floor(math.log10((high - low) / max_steps))
    while True:
        for step in (factor * 10.0**exponent for factor in (1, 2, 5)):
            first, last = math.floor(round(low / step, 9)), math.ceil(round(high / step, 9))
            if 0 < last - first <= max_steps:
                values = (index * step for index in range(first, last + 1))
                return {value: f"{value:,.{max(-exponent, 0)}f}" for value in values}
        exponent += 1


def _choose_decimal_count(value: float) -> int:
    return 3 if value < 10 else 1 if value < 1000 else 0


def format_number(value: float) -> str:
    """Format `value` with 3 decimals below 10, 1 below 1,000, and otherwise none."""
    return f"{value:,.{_choose_decimal_count(value)}f}"


def format_with_margin(estimate: Estimate) -> str:
    """Format `estimate` as "value ±margin", both with the same number of decimals."""
    decimal_count = _choose_decimal_count(estimate.value)
    return f"{format_number(estimate.value)} ±{estimate.margin:,.{decimal_count}f}"


def render_svg(points: list[ChartPoint], x_title: str, y_title: str) -> str:
    """Return a scatter plot of the non-empty `points`, with a line through the weight sweep."""
    x_ticks = compute_ticks(0, max(point.popularity for point in points), MAX_TICK_STEPS)
    y_ticks = compute_ticks(0, max(point.ndcg for point in points), MAX_TICK_STEPS)

    def to_pixels(popularity: float, ndcg: float) -> tuple[float, float]:
        x = PLOT_LEFT + popularity / max(x_ticks) * (PLOT_RIGHT - PLOT_LEFT)
        y = PLOT_BOTTOM - ndcg / max(y_ticks) * (PLOT_BOTTOM - PLOT_TOP)
        return round(x, 1), round(y, 1)

    elements = [f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>']
    for value, label in x_ticks.items():
        x, _ = to_pixels(value, 0)
        elements.append(f'<path d="M{x} {PLOT_TOP}V{PLOT_BOTTOM}" stroke="{GRID_COLOR}"/>')
        elements.append(_render_text(x, PLOT_BOTTOM + 18, label))
    for value, label in y_ticks.items():
        _, y = to_pixels(0, value)
        elements.append(f'<path d="M{PLOT_LEFT} {y}H{PLOT_RIGHT}" stroke="{GRID_COLOR}"/>')
        elements.append(_render_text(PLOT_LEFT - 6, y + 4, label, 'text-anchor="end"'))

    sweep = [point for point in points if point.is_in_weight_sweep]
    sweep.sort(key=lambda point: point.popularity_weight)
    vertices = " ".join("{},{}".format(*to_pixels(point.popularity, point.ndcg)) for point in sweep)
    elements.append(f'<polyline points="{vertices}" fill="none" stroke="{SWEEP_COLOR}"/>')

    positions = [to_pixels(point.popularity, point.ndcg) for point in points]
    radius = MARKER_RADIUS
    occupied_boxes = [_Box(x - radius, y - radius, x + radius, y + radius) for x, y in positions]
    for point, (x, y) in zip(points, positions, strict=True):
        label_box = _find_label_box(x, y, len(point.label) * CHARACTER_WIDTH, occupied_boxes)
        occupied_boxes.append(label_box)
        elements += _render_point(point, x, y, label_box)

    rotated = 'text-anchor="middle" transform="rotate(-90)"'
    elements.append(_render_text((PLOT_LEFT + PLOT_RIGHT) / 2, HEIGHT - 12, x_title))
    elements.append(_render_text(-PLOT_BOTTOM / 2, 16, y_title, rotated))
    opening_tag = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" '
        'font-family="DejaVu Sans, sans-serif" font-size="12">'
    )
    return "\n".join([opening_tag, *elements, "</svg>\n"])


def _render_text(x: float, y: float, text: str, attributes: str = 'text-anchor="middle"') -> str:
    return f'<text x="{x}" y="{y}" {attributes}>{escape(text)}</text>'


def _render_point(point: ChartPoint, x: float, y: float, label_box: _Box) -> list[str]:
    """Return the marker at (`x`, `y`), its label, and a leader line if the label is displaced."""
    color = SWEEP_COLOR if point.is_in_weight_sweep else POINT_COLOR
    radius = 3 if point.popularity_weight else MARKER_RADIUS
    label_x, anchor = (label_box.left, "start") if label_box.left > x else (label_box.right, "end")
    elements = [f'<circle cx="{x}" cy="{y}" r="{radius}" fill="{color}"/>']
    if not label_box.top < y < label_box.bottom:
        end = f"{label_x:.1f} {(label_box.top + label_box.bottom) / 2:.1f}"
        elements.append(f'<path d="M{x} {y}L{end}" stroke="{color}" stroke-width="0.5"/>')
    attributes = f'fill="{color}" text-anchor="{anchor}"'
    baseline_y = round(label_box.bottom - 3, 1)
    return [*elements, _render_text(round(label_x, 1), baseline_y, point.label, attributes)]


def _find_label_box(x: float, y: float, width: float, occupied_boxes: list[_Box]) -> _Box:
    """Return the box nearest to (`x`, `y`) that is inside the chart and overlaps no other.

    If there is none, return the box to the right of the point.
    """
    line_offsets = sorted(range(-HEIGHT // LINE_HEIGHT, HEIGHT // LINE_HEIGHT), key=abs)
    candidates = [
        _Box(left, top, left + width, top + LINE_HEIGHT)
        for top in (y + (offset - 0.5) * LINE_HEIGHT for offset in line_offsets)
        for left in (x + LABEL_OFFSET, x - LABEL_OFFSET - width)
    ]

    def is_available(box: _Box) -> bool:
        fits_horizontally = box.left >= PLOT_LEFT and box.right <= WIDTH
        fits_vertically = box.top >= 0 and box.bottom <= PLOT_BOTTOM
        return (
            fits_horizontally and fits_vertically and not any(map(box.has_overlap, occupied_boxes))
        )

    return next(filter(is_available, candidates), candidates[0])

"""Missing rate against candidate range, as SVG."""

from collections.abc import Iterable
from pathlib import Path

from umlatlas.atomic import write_whole
from umlatlas.errors import UsageError, disk_failures
from umlatlas.impact.evaluation import Evaluation
from umlatlas.impact.learning import METHODS

_LEFT, _TOP, _WIDTH, _HEIGHT = 64, 20, 560, 380
_COLOURS = dict(zip(METHODS, ("#000000", "#e69f00", "#0072b2", "#009e73", "#d55e00", "#999999"), strict=True))
"""Okabe and Ito's, which colour-blind readers can tell apart."""


def check_plot_name(file: Path) -> None:
    if file.suffix.lower() != ".svg":
        raise UsageError(f"The plot is an SVG picture, so name it {file.stem}.svg.")


def plot(evaluations: Iterable[Evaluation], file: Path | str) -> None:
    check_plot_name(file := Path(file))
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_LEFT + _WIDTH + 30}" height="{_TOP + _HEIGHT + 54}" '
        'font-family="sans-serif" font-size="13">',
        "<title>Missing rate against candidate range</title>",
        '<rect width="100%" height="100%" fill="white"/>',
        *_axes(),
        *(line for place, evaluation in enumerate(evaluations) for line in _series(place, evaluation)),
        "</svg>\n",
    ]
    with disk_failures(f"write {file}"):
        write_whole(file, "\n".join(lines).encode())


def _x(candidate_range: float) -> float:
    return round(_LEFT + _WIDTH * candidate_range, 1)


def _y(missing_rate: float) -> float:
    return round(_TOP + _HEIGHT * (1 - missing_rate), 1)


def _axes() -> Iterable[str]:
    for share in (tenth / 10 for tenth in range(11)):
        yield f'<path d="M{_x(share)} {_y(0)}V{_y(1)}M{_x(0)} {_y(share)}H{_x(1)}" stroke="#e8e8e8"/>'
        yield f'<text x="{_x(share)}" y="{_y(0) + 20}" text-anchor="middle">{share:.0%}</text>'
        yield f'<text x="{_x(0) - 8}" y="{_y(share) + 4}" text-anchor="end">{share:.0%}</text>'
    yield f'<text x="{_x(0.5)}" y="{_y(0) + 44}" text-anchor="middle">Candidate range</text>'
    yield f'<text transform="translate(16 {_y(0.5)}) rotate(-90)" text-anchor="middle">Missing rate</text>'


def _series(place: int, evaluation: Evaluation) -> Iterable[str]:
    colour, marked = _COLOURS[evaluation.method], evaluation.by_rank
    dashes = ' stroke-dasharray="5 3"' if evaluation.encoding == "ngrams" else ""
    stroke = f'fill="none" stroke="{colour}" stroke-width="2"{dashes}'
    points = " ".join(f"{_x(each.candidate_range)},{_y(each.missing_rate)}" for each in evaluation.curve)
    row = _TOP + 24 + 20 * place
    yield f'<polyline points="{_x(0)},{_y(1)} {points}" {stroke}/>'
    yield f'<circle cx="{_x(marked.candidate_range)}" cy="{_y(marked.missing_rate)}" r="3.5" fill="{colour}"/>'
    yield f'<path d="M{_x(0.62)} {row - 4}h28" {stroke}/>'
    yield f'<text x="{_x(0.62) + 36}" y="{row}">{evaluation.name}: {marked.missing_rate:.1%}</text>'

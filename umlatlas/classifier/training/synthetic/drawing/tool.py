"""The built-in tool, which also knows the geometry of what it draws."""

from collections.abc import Callable, Iterator

from ..models.catalogue import GRAPHS, styled_graph
from ..models.graph import Graph
from ..models.interactions import interaction
from ..tool import Order, Picture, Tool
from ..words import Words
from .canvas import Canvas
from .figures import draw_gantt, draw_plot, draw_table, draw_wireframe
from .graphs import draw_graph
from .looks import choose_look
from .page import dress
from .raster import Raster
from .sequence import draw_sequence
from .timing import draw_stages, draw_timing, draw_waveforms

_FIGURES: dict[str, tuple[Callable[[Canvas, Words], None], ...]] = {
    "sequence": (lambda canvas, words: draw_sequence(canvas, interaction(words)),),
    "timing": (draw_timing, draw_timing, draw_timing, draw_stages),
    "other_diagram": (draw_waveforms,),
    "chart": (draw_gantt, draw_plot),
    "screenshot": (draw_table, draw_wireframe),
}
_FIGURE_SHARES = {"other_diagram": 0.07, "screenshot": 0.35}


class Drawing(Tool):
    share = 70
    labels = frozenset(GRAPHS) | frozenset(_FIGURES)

    def render(self, orders: list[Order]) -> Iterator[Picture]:
        return (_draw(order.label, order.words) for order in orders)


def _draw(label: str, words: Words) -> Picture:
    dice = words.dice
    is_figure = label in _FIGURES and dice.chance(_FIGURE_SHARES.get(label, 1))
    graph = None if is_figure else styled_graph(label, words)
    if graph:
        return draw_as_graph(label, graph, words)
    canvas = Canvas(dice, choose_look(dice, words.language.rarest_letter, ""))
    dice.choice(_FIGURES[label])(canvas, words)
    return _picture(label, canvas, words)


def draw_as_graph(label: str, graph: Graph, words: Words) -> Picture:
    canvas = Canvas(words.dice, choose_look(words.dice, words.language.rarest_letter, graph.look))
    draw_graph(canvas, graph)
    return _picture(label, canvas, words)


def _picture(label: str, canvas: Canvas, words: Words) -> Picture:
    dice, page = words.dice, dress(canvas, label, words)
    usual = 1.5 if canvas.look.wobble else dice.pick(0.8, 1, 1, 1, 1.25, 1.5)
    zoom = max(usual, dice.uniform(200, 640) / max(page.width, page.height))
    raster = Raster(canvas, page, zoom)
    return Picture(label, raster.image(), {"label": label} | raster.geometry())

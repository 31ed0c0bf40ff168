"""How large a node is, and how it is drawn."""

from ..models.goals import ACTORS, BOUNDARIES, SHAPES
from ..models.graph import Node
from .canvas import Canvas, Path, mix
from .geometry import Box, arc, circle, curve, rounded
from .glyphs import GLYPH_SIZES, draw_glyph, draw_tab
from .icons import draw_any_icon, draw_icon
from .markers import draw_marker
from .outlines import FOLD, LID, outline

_UNWRAPPED = {"box", "folder", "cube", "component", "artifact"}
_EXTRA_WIDTHS = {
    "component": 44,
    "artifact": 34,
    "cube": 24,
    "folder": 24,
    "frame": 50,
    "stadium": 14,
    "hexagon": 22,
    "slanted": 24,
}
_STRETCHES = {"ellipse": (1.25, 1.25), "diamond": (1.55, 1.7), "cloud": (1.3, 1.4), "cylinder": (1, 1.9)}
_TAB = 18
_ACTOR_SIZE = 72 + 72j


class NodePainter:
    def __init__(self, canvas: Canvas) -> None:
        self._canvas, self._look = canvas, canvas.look
        self._fills: dict[tuple[str, bool], str] = {}
        self._name_style = "bold" if canvas.look.bold_names else "regular"

    def top_margin(self, node: Node) -> float:
        """The height above a node's children or compartments."""
        if node.shape in ("group", "cells", *BOUNDARIES):
            return 0
        if node.shape == "frame":
            return 20
        heading = 15 * len(self._heading(node)) + 2 * self._look.padding
        return heading + {"folder": _TAB, "cube": self._look.depth}.get(node.shape, 0)

    def size(self, node: Node, contents: complex) -> complex:
        """The node's size, given the size of what is nested in it."""
        if node.shape in GLYPH_SIZES:
            return GLYPH_SIZES[node.shape]
        canvas, look = self._canvas, self._look
        icons = 20 * bool(node.icon) + 30 * bool(node.badge) + 28 * self._has_any_icon(node)
        widths = [canvas.width(line, self._name_style) + icons for line in self._heading(node)]
        widths += [
            sum(self._columns(node)) + (16 + 10 * look.tabbed_components) * (look.member_icons or bool(node.marks))
        ]
        width = max(widths) + 2 * look.padding + 6 + _EXTRA_WIDTHS.get(node.shape, 0)
        height = self.top_margin(node) + sum(self._height(lines) for lines in node.compartments)
        if node.kind == "part":
            width, height = width + 2 * look.marker, max(height, 1.2 * look.smallest.imag + 12)
        if contents:
            size = complex(max(width + 70 * (node.shape == "frame"), contents.real), height + contents.imag)
            return size * (1.3 if node.shape in ("ellipse", "actor_ring") else 1)
        if node.shape == "circle":
            return max(width, height, 30 + 30 * (node.kind in ACTORS)) * (1.1 + 1.1j)
        across, down = _STRETCHES.get(node.shape, (1, 1))
        if node.kind in SHAPES and not look.wobble:  # authors squeeze long names into the tool's one size
            across, down = (side * canvas.dice.uniform(0.8, 1.1) for side in (across, down))
        height += 15 * len(self._heading(node)) + 2 * look.padding if node.shape == "frame" else 0
        lowest = 0 if node.compartments else look.smallest.imag + 14 * (node.shape in ("folder", "cube", "task"))
        slack = look.slack * (node.shape in ("box", "cube"))
        return complex(max(width * across, look.smallest.real), max(height * down + slack, lowest))

    def overhang(self, node: Node) -> complex:
        """The room that members written below a symbol need."""
        if node.shape not in GLYPH_SIZES or not node.compartments:
            return 0
        return complex(sum(self._columns(node)) / 2, 1.4 * sum(map(self._height, node.compartments)))

    def member_level(self, node: Node, box: Box, member: str) -> float:
        index = next(index for index, lines in enumerate(node.compartments) if member in lines)
        top = box.top + self.top_margin(node) + sum(map(self._height, node.compartments[:index]))
        return top + 4 + self._look.leading * (node.compartments[index].index(member) + 0.5)

    def draw(self, node: Node, box: Box) -> None:
        canvas, fill = self._canvas, self._fill(node)
        border = outline(node.shape, box, self._look)
        if node.shape in GLYPH_SIZES:
            draw_glyph(canvas, node.shape, box, border, fill)
            members = [line for lines in node.compartments for line in lines]
            for index, line in enumerate(canvas.wrapped(node.name, self._look.wrap) + members):
                canvas.text(box.at(0.5, 1) + 10j + 13j * index, line, underlined=node.underlined)
        elif node.shape in BOUNDARIES:
            shade = mix(self._look.paper, "#808080", 0 if self._look.wobble else canvas.dice.pick(0, 0.1, 0.2))
            canvas.shape(border, shade, dashed=canvas.dice.chance(0.85), weight=canvas.dice.pick(1, 2))
            symbol = Box.around(min(border, key=lambda point: abs(point - box.at(0, 0))), _ACTOR_SIZE)
            actor = Node(node.kind, "circle", node.name)
            with canvas.element(symbol, **self.facts(actor, symbol)):
                self.draw(actor, symbol)
        elif node.shape == "frame":
            self._frame(node, box, fill)
        else:
            self._contents(node, self._body(node, box, border, fill), fill)
        self._stubs(node, box)

    def facts(self, node: Node, box: Box) -> dict[str, object]:
        """For the picture's geometry."""
        heading = box._replace(bottom=box.top + self.top_margin(node)) if node.compartments else box
        border = outline(node.shape, box, self._look)
        paths = {"outline": Path([*border, border[0]]), "heading": Path([*heading.corners, heading.corners[0]])}
        return {"kind": node.kind, "shape": node.shape, "name": node.name, "compartments": node.compartments, **paths}

    def _has_any_icon(self, node: Node) -> bool:
        return self._look.name_icons and node.shape == "box" and not node.icon

    def _fill(self, node: Node) -> str:
        look, dice = self._look, self._canvas.dice
        if node.kind == "note":
            return dice.pick("#fff9c0", look.paper, look.fills[0])
        hollow = bool(node.children) and dice.chance(0.45)
        return self._fills.setdefault(
            (node.kind, bool(node.children)), look.paper if hollow else dice.choice(look.fills)
        )

    def _heading(self, node: Node) -> list[str]:
        stereotype = [f"«{node.stereotype}»"] if node.stereotype and node.shape != "frame" else []
        if node.shape in _UNWRAPPED or node.children or node.inset:
            return [*stereotype, *node.name.split("\n"), *filter(None, [node.subtitle])]
        return stereotype + self._canvas.wrapped(
            node.name,
            60 if node.shape in ("circle", "diamond") else self._look.wrap * (0.7 if node.kind in SHAPES else 1),
        )

    def _height(self, lines: list[str]) -> float:
        return len(lines) * self._look.leading + (8 if lines else self._look.wrap / 7 - 8)

    def _columns(self, node: Node) -> list[float]:
        rows = [line.split("\t") for lines in node.compartments for line in lines]
        return [max(map(self._canvas.width, column)) + 8 for column in zip(*rows, strict=True)]

    def _frame(self, node: Node, box: Box, fill: str) -> None:
        canvas, is_reference = self._canvas, node.stereotype == "ref"
        behind = fill if is_reference and not self._look.shaded_sides else self._look.paper
        canvas.shape(rounded(box, self._look.radius), behind)
        draw_tab(canvas, box.at(0, 0), "ref" if is_reference else f"{node.stereotype} {node.name}", fill)
        if is_reference:
            canvas.paragraph(box.centre + 8j, self._heading(node), behind)

    def _body(self, node: Node, box: Box, border: list[complex], fill: str) -> Box:
        """Draw the shape, and return the part of it that takes text."""
        canvas, look, at = self._canvas, self._look, box.at
        if node.shape == "store":
            canvas.rule(box, box.top)
            canvas.rule(box, box.bottom)
            return box
        if node.shape == "folder":
            width = (
                canvas.width(node.name, self._name_style) + 14 if self._named_in_tab(node) else min(box.width * 0.4, 70)
            )
            canvas.body([at(0, 0) + p for p in (0, width, width + 9 * look.slanted_tabs + _TAB * 1j, _TAB * 1j)], fill)
            box = box._replace(top=box.top + _TAB)
            border = box.corners
        canvas.body(border, fill, dashed=node.dashed)
        if node.shape == "cube":
            box = box._replace(top=box.top + look.depth, right=box.right - look.depth)
            canvas.shape(border, mix(fill, "#000000", 0.16) if look.shaded_sides else fill)
            canvas.shape(box.corners, fill)
            canvas.line(box.at(1, 0), at(1, 0))
        elif node.shape == "cylinder":
            canvas.line(*arc(box._replace(bottom=box.top + LID), 0, 180))
            box = box._replace(top=box.top + LID)
        else:
            self._badge(node, box, fill)
        return box

    def _badge(self, node: Node, box: Box, fill: str) -> None:
        canvas, at = self._canvas, box.at
        icon = Box.around(at(1, 0) - 12 + 13j, 12 + 15j)
        if node.badge:
            draw_icon(canvas, node.badge, at(1, 0) - 14 + 11j)
        elif node.shape == "note":
            canvas.line(at(1, 0) - FOLD, at(1, 0) - FOLD + FOLD * 1j, at(1, 0) + FOLD * 1j)
        elif node.shape == "component" and self._look.tabbed_components:
            for down in (0.3, 0.7):
                canvas.shape(Box.around(at(0, 0) + down * min(box.height, 56) * 1j, 22 + 8j).corners, fill)
        elif node.shape == "component":
            canvas.shape(icon.corners, fill)
            for down in (0.3, 0.7):
                canvas.shape(Box.around(icon.at(0, down), 8 + 3.5j).corners, fill)
        elif node.shape == "artifact":
            canvas.shape([icon.at(0, 0), icon.at(0.6, 0), icon.at(1, 0.35), icon.at(1, 1), icon.at(0, 1)], fill)
            canvas.line(icon.at(0.6, 0), icon.at(0.6, 0.35), icon.at(1, 0.35))
        elif node.shape == "task" and canvas.dice.chance(0.5):
            canvas.shape(circle(at(0, 0) + 10 + 7j, 3))
            canvas.shape(arc(Box.around(at(0, 0) + 10 + 15j, 12 + 10j), 180, 360))
        elif node.kind == "agent":
            canvas.line(at(0.11, 0.19), at(0.89, 0.19), weight=max(self._look.border, 1))
        elif node.kind == "role":
            bow = curve(at(0.09, 0.78), at(0.5, canvas.dice.uniform(0.8, 0.98)), at(0.91, 0.78))
            canvas.line(*bow, weight=max(self._look.border, 1))

    def _named_in_tab(self, node: Node) -> bool:
        return node.shape == "folder" and self._look.names_in_tabs ^ bool(node.children and not self._look.left_titles)

    def _contents(self, node: Node, box: Box, fill: str) -> None:
        canvas, look = self._canvas, self._look
        heading, behind = self._heading(node), fill
        rule = box.top + (15 * len(heading) + 2 * look.padding if heading else 0)
        if node.compartments and heading and look.header and node.shape == "box":
            behind = look.header
            canvas.shape(rounded(box._replace(bottom=rule), look.radius), behind, weight=look.border)
        if self._named_in_tab(node):
            canvas.text(box.at(0, 0) + 6 - 9j, heading.pop(), align=0, style=self._name_style, on=fill)
        on_top = node.compartments or node.children or (node.shape in _UNWRAPPED and (look.shaded_sides or node.icon))
        y = box.top + look.padding + 7.5 if on_top else box.centre.imag - 7.5 * (len(heading) - 1)
        is_holder = node.children and node.shape in ("cube", "plain", "rounded")
        is_flush = node.shape == "box" and (look.member_icons or look.header)
        on_left = (look.left_titles and (is_holder or is_flush)) or (node.shape == "note" and not look.ruled_rows)
        is_named = node.shape in _UNWRAPPED or node.kind in ("state", *SHAPES)
        named_style = self._name_style if is_named else "regular"
        for index, line in enumerate(heading):
            is_name = not line.startswith("«") and line != node.subtitle
            at = complex(box.left + 8 if on_left else box.centre.real, y + 15 * index)
            style = named_style if is_name else "regular"
            if node.icon and is_name:
                draw_icon(canvas, node.icon, at - (0 if on_left else canvas.width(line, style) / 2))
                at += 10
            elif is_name and self._has_any_icon(node):
                size = min(10 + 1.5 * look.padding, 24)
                draw_any_icon(canvas, at - (-6 if on_left else canvas.width(line, style) / 2 + 1), size)
                at += size / 2 + (9 if on_left else 3)
            canvas.text(
                at, line, align=0 if on_left else 0.5, style=style, on=behind, underlined=node.underlined and is_name
            )
        for lines in node.compartments:
            if node.shape != "folder" and rule > box.top:
                canvas.rule(box, rule)
            self._compartment(node, lines, box._replace(top=rule, bottom=rule + self._height(lines)), fill)
            rule += self._height(lines)

    def _compartment(self, node: Node, lines: list[str], box: Box, fill: str) -> None:
        canvas, look = self._canvas, self._look
        columns, is_table = self._columns(node), node.kind == "table" and not node.marks
        if is_table and look.shaded_sides and not look.member_icons:
            canvas.line(*(box.at(0, down) + look.padding + columns[0] - 4 for down in (0, 1)))
        for index, line in enumerate(lines):
            at = box.at(0, 0) + look.padding + (4 + look.leading * (index + 0.5)) * 1j
            if node.shape == "cells":
                canvas.text(box.centre, line, on=fill)
                continue
            if (look.ruled_rows if is_table else look.ruled_members) and index:
                canvas.rule(box, at.imag - look.leading / 2, weight=0.5)
            mark = node.marks.get(line, "")
            if mark == "band":
                band = Box.around(complex(box.centre.real, at.imag), complex(box.width - 2, look.leading))
                canvas.shape(band.corners, mix(fill, "#808080", 0.25), weight=0)
            elif mark not in ("", "underline"):
                draw_icon(canvas, mark, at + 5)
                at += 16
            elif look.member_icons and not node.marks:
                draw_any_icon(canvas, at + 6, min(7 + look.depth / 2.5, look.leading))
                at += 16
                if look.tabbed_components:
                    draw_any_icon(canvas, at + 2, 9)
                    at += 10
            elif look.centred_members and "\t" not in line:
                at = complex(box.centre.real - canvas.width(line) / 2, at.imag)
            for text, width in zip(line.split("\t"), columns, strict=True):
                is_key = line.startswith("PK\t") and look.bold_names
                canvas.text(
                    at, text, align=0, on=fill, underlined=mark == "underline" or (is_key and text.endswith("_id"))
                )
                at += width

    def _stubs(self, node: Node, box: Box) -> None:
        canvas = self._canvas
        places = [(box.at(0, 0.3), -1 + 0j), (box.at(1, 0.78), 1), (box.at(0.2, 1), 1j), (box.at(0, 0.8), -1)]
        for (marker, name), (root, outwards) in zip(node.stubs, canvas.dice.sample(places, 4), strict=False):
            end = root
            if marker.endswith(("ball", "socket")):
                end, is_socket = root + outwards * 32, marker.endswith("socket")
                canvas.line(root, end - outwards * 0.9 * canvas.look.marker * is_socket)
                draw_marker(canvas, "socket" if is_socket else "ball", end, outwards)
            if "port" in marker:
                draw_marker(canvas, "flow_port" if marker == "flow_port" else "port", root, outwards)
            canvas.text(end + outwards * 6 + 16j, name, align=(1 - outwards.real) / 2, scale=0.9)

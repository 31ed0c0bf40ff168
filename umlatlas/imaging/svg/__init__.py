"""SVG as a browser shows it in an `img` element: no script, no outside file, no network."""

from umlatlas.imaging.svg.render import render_svg

__all__ = ["render_svg"]

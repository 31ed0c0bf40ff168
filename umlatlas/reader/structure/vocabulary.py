"""What the detector can see. A notation is only a reading of these shapes and markers."""

SHAPES = "box", "note", "circle", "barred_circle", "bowed_circle", "stadium", "hexagon", "cloud"
MARKERS = "plain", "open", "filled", "triangle", "diamond", "filled_diamond", "tee", "dot", "dependency"

FINE_STRIDE, COARSE_STRIDE, DEEPEST_STRIDE = 2, 4, 32
FINE = "node", "line", "text"
COARSE = "heading", "icon", "boundary", "end", "dashed"
"""Each is a map of chances. In the coarse output they are followed by the shapes, the markers and a direction."""

SHAPE_CHANNELS = slice(len(COARSE), len(COARSE) + len(SHAPES))
MARKER_CHANNELS = slice(SHAPE_CHANNELS.stop, SHAPE_CHANNELS.stop + len(MARKERS))
DIRECTION_CHANNELS = slice(MARKER_CHANNELS.stop, MARKER_CHANNELS.stop + 2)
CHANNELS = DIRECTION_CHANNELS.stop

NODE_INSET = 3
"""Nodes are marked this many pixels inside their borders, so that neighbours stay apart."""

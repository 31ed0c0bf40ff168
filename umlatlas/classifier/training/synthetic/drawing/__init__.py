"""Drawing with Pillow, in the manner of many modelling tools."""

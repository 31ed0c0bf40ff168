"""Telling the kinds of picture apart. Only `training` needs torch."""

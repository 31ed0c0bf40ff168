"""Revisions of one diagram: finding them, and gathering them into families."""

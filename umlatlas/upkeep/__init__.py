"""Checking an atlas, repairing what can be derived, and backing it up."""

"""Faults, run against the real product. docs/reliability.md describes them."""

"""Fuzzing: `python -m fuzz` for the parsers, and `python -m fuzz.api` for the HTTP API."""

"""The web pages and the JSON API: thin, over the same `Atlas` that Python users import."""

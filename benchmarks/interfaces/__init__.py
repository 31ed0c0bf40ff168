"""Times every command, method of `Atlas` and HTTP route, on a small and a large input."""

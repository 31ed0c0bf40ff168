"""From pixels to a class or goal model: clean, detect, read, trace, compose."""

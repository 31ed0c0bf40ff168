"""Model transformations learned from examples."""

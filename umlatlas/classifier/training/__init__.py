"""Training, evaluation and synthetic data. Most of it needs the `train` extra."""

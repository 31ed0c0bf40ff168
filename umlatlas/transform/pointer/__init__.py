"""The default learner: a tree decoder in which every output node points at the input node that it comes from."""

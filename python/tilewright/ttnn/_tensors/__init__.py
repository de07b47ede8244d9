"""Tensors: what they are, where they lie, and making and reading them."""

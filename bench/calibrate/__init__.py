"""Repeats the methods of the measurements on real cards, on the model, and compares."""

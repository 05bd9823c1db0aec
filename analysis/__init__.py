"""Measures and figures: arrays in, numbers and Matplotlib figures out."""

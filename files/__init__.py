"""Bytes to tables, series and graphs, and back."""

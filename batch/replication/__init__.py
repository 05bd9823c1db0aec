"""Replicate both papers, claim by claim."""

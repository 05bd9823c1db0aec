"""Numbers in, Matplotlib figures out."""

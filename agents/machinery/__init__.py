"""What lets the equations be compiled and patched. There is no need to read it."""

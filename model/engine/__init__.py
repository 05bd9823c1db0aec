"""Compiling, noise and recording, shared by every model. docs/engine.md explains how the parts fit."""

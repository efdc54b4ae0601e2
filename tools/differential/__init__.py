"""Compares scriptlint with the real compiler on mutated fixtures."""

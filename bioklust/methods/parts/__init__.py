"""Algorithms that methods are built from."""

"""Outlines to font files: tracing, spacing, names, export and the checker."""

"""Glyph images: the one type, its frame, and the ways to read it from images and fonts."""

"""Pages, sheets and photos to glyphs, and the quality control of all references."""

"""Find the fonts that look like a font or a picture, by their stroke elements and their whole glyphs."""

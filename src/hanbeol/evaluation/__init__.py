"""Score a font or a glyph folder, with or without the true one. docs/evaluate.md defines each measure."""

"""What the papers' engines share. Each paints pictures of syllables, which are then mended and traced."""

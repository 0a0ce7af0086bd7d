"""Find the fonts that look like a font or a picture, by their stroke elements and their whole glyphs."""

from pathlib import Path

SHIPPED = Path(__file__).with_name("embedder.safetensors")

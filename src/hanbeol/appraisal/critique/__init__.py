"""A critique from measurements. No trained score has a part in it."""

"""Pages that open offline, and tables that open in a spreadsheet. In both, users' text stays text."""

"""Find and mend the four kinds of error: in a stroke, a component, a connection, or the spacing."""

"""Our own sheet to write on.

`layout` and `code` are the printed format, and `printing` makes the PDF; they import nothing heavy.
`locating` finds a sheet in a picture, `guides` takes the print off it, and `cells` cuts it.
"""

"""An appraiser that learns from people's ratings, and the trial that says how far to trust it.

ratings, images ─ collection ─ splitting ─ features ─▶ contenders ─ trial ─▶ figures
"""

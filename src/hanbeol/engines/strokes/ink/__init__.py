"""From skeletons to outlines, with ink that is cut from the references wherever they have some that fits.

Lengths here are in font units, y points up, and points are complex numbers.
"""

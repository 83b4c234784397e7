"""Shares genes among an installation's repositories. A job reads the others, and writes only its own."""

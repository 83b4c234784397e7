"""Genes among the repositories of one installation. A job reads the others, and writes only its own."""

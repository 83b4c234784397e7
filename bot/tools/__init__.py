"""Runs tools away from the user's checkout: Evo's own ruff, and the fixer workflow."""

"""What source files say: their tokens, scopes and imports."""

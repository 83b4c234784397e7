"""The local commands, which validate fixes with the user's own check."""

"""Genes among deployments. Nothing of a private repository is sent, not even a question."""

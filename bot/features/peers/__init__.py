"""Shares genes among deployments. A private repository sends nothing, not even a query."""

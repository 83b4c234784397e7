"""Finds past failures and their fixes, for learning at merges, backfill and backtest."""

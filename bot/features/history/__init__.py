"""What went red in a repository, and what made it green. Solidify, backfill and backtest all read this."""

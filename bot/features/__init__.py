"""What plugs into the drivers: history, sharing, peers, cycles, commands and the dashboard."""

"""The cycle: observe, choose one bounded change, make it or withdraw it, and journal the outcome."""

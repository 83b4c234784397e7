"""The life of a case: its subject, its attempts, its validation by CI, and its end."""

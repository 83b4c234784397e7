"""The GitHub App: each job reads the present state of one repository, and makes the next step."""

"""Where fixes are validated and where their results go: the App, a local checkout, or a dry run."""

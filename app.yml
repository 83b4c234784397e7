# The GitHub App's manifest. /setup registers the App from it and adds the URLs.
# Editing it does not change an App that is already registered. See docs/permissions.md.
name: Evo
description: Turns red CI green, and remembers how.
public: false

default_permissions:
  actions: read # workflow runs and their logs
  checks: read # check runs and annotations
  contents: write # clone; push evo/* and the evolution branch
  issues: write # comments, reactions, labelled issues
  metadata: read # who may write; branch rules
  pull_requests: write # open, update and close its own pull requests
  statuses: read # CI other than Actions

  # Optional; /setup offers both:
  # actions: write     to rerun flaky jobs and dispatch fixers
  # workflows: write   to push fixes that edit .github/workflows/

# GitHub sends `installation` and `installation_repositories` to every App, and refuses a manifest that lists them.
default_events:
  - check_run
  - issue_comment
  - issues
  - pull_request
  - pull_request_review
  - push
  - repository
  - status
  - workflow_run

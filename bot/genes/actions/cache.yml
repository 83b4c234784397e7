summary: Use version 4 of actions/cache
reason: GitHub retired the cache service that older releases call.
signals:
  - deprecated version of `actions/cache
  - Missing download info for actions/cache@v
rules:
  - text: (?m)(actions/cache(?:/restore|/save)?@)v(?:[12](?:\.\d+)*|3\.[0-3](?:\.\d+)?|4\.[01](?:\.\d+)?)(["'\s]|$)
    to: \1v4\2
    files: [/.github/, action.yml, action.yaml]
examples:
  - log: |
      Error: This request has been automatically failed because it uses a deprecated version of `actions/cache: v2`.
    file: .github/workflows/ci.yml
    before: |
      jobs:
        build:
          steps:
            - uses: actions/cache@v2
    after: |
      jobs:
        build:
          steps:
            - uses: actions/cache@v4

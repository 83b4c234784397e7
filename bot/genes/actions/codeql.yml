summary: Use version 3 of the CodeQL action
reason: GitHub retired versions 1 and 2.
signals:
  - CodeQL Action (major versions? )?v[12].* deprecated
  - This version of the CodeQL Action was deprecated
rules:
  - text: (?m)(github/codeql-action/[\w-]+@)v[12](?:\.\d+)*(["'\s]|$)
    to: \1v3\2
    files: [/.github/]
examples:
  - log: |
      ##[error]CodeQL Action major versions v1 and v2 have been deprecated.
    file: .github/workflows/codeql.yml
    before: |
      jobs:
        scan:
          steps:
            - uses: github/codeql-action/init@v2
    after: |
      jobs:
        scan:
          steps:
            - uses: github/codeql-action/init@v3

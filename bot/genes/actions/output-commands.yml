summary: Set outputs and state through GitHub's files
reason: GitHub deprecated the `set-output` and `save-state` commands.
signals:
  - The `(set-output|save-state)` command is (disabled|deprecated)
rules:
  - text: (?m)\becho (["']?)::set-output name=([\w-]+)::([^\r\n]*)
    to: echo \1\2=\3 >> "$GITHUB_OUTPUT"
    files: [/.github/, action.yml, action.yaml, "*.sh"]
  - text: (?m)\becho (["']?)::save-state name=([\w-]+)::([^\r\n]*)
    to: echo \1\2=\3 >> "$GITHUB_STATE"
    files: [/.github/, action.yml, action.yaml, "*.sh"]
examples:
  - log: |
      Error: The `set-output` command is disabled.
    file: .github/workflows/ci.yml
    before: |
      jobs:
        build:
          steps:
            - run: echo "::set-output name=tag::$TAG"
    after: |
      jobs:
        build:
          steps:
            - run: echo "tag=$TAG" >> "$GITHUB_OUTPUT"

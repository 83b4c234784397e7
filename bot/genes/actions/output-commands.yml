summary: Set outputs and state through GitHub's files
reason: GitHub deprecated the `set-output` and `save-state` commands. PowerShell and values of several lines are left alone.
signals:
  - The `(set-output|save-state)` command is (disabled|deprecated)
rules:
  - text: (?m)\becho "::set-output name=([\w-]+)::((?:[^"\r\n]|\$\([^()\r\n]*\))*)"([ \t]*\r?)$
    to: echo "\1=\2" >> "$GITHUB_OUTPUT"\3
    files: [/.github/, action.yml, action.yaml, "*.sh"]
    unless: (?i)windows|pwsh|powershell|%0A
  - text: (?m)\becho '::set-output name=([\w-]+)::([^'\r\n]*)'([ \t]*\r?)$
    to: echo '\1=\2' >> "$GITHUB_OUTPUT"\3
    files: [/.github/, action.yml, action.yaml, "*.sh"]
    unless: (?i)windows|pwsh|powershell|%0A
  - text: (?m)\becho ::set-output name=([\w-]+)::((?:[^"'#;&|\r\n]|\$\([^()\r\n]*\))*[^"'#;&|\s])([ \t]*\r?)$
    to: echo \1=\2 >> "$GITHUB_OUTPUT"\3
    files: [/.github/, action.yml, action.yaml, "*.sh"]
    unless: (?i)windows|pwsh|powershell|%0A
  - text: (?m)\becho "::save-state name=([\w-]+)::((?:[^"\r\n]|\$\([^()\r\n]*\))*)"([ \t]*\r?)$
    to: echo "\1=\2" >> "$GITHUB_STATE"\3
    files: [/.github/, action.yml, action.yaml, "*.sh"]
    unless: (?i)windows|pwsh|powershell|%0A
  - text: (?m)\becho '::save-state name=([\w-]+)::([^'\r\n]*)'([ \t]*\r?)$
    to: echo '\1=\2' >> "$GITHUB_STATE"\3
    files: [/.github/, action.yml, action.yaml, "*.sh"]
    unless: (?i)windows|pwsh|powershell|%0A
  - text: (?m)\becho ::save-state name=([\w-]+)::((?:[^"'#;&|\r\n]|\$\([^()\r\n]*\))*[^"'#;&|\s])([ \t]*\r?)$
    to: echo \1=\2 >> "$GITHUB_STATE"\3
    files: [/.github/, action.yml, action.yaml, "*.sh"]
    unless: (?i)windows|pwsh|powershell|%0A
examples:
  - log: |
      Error: The `set-output` command is disabled.
    file: .github/workflows/ci.yml
    before: |
      jobs:
        build:
          steps:
            - run: echo "::set-output name=tag::$(basename "$REF")"
            - run: echo ::set-output name=dir::$(pip cache dir)
            - run: echo "::set-output name=done::true" && echo "done"
    after: |
      jobs:
        build:
          steps:
            - run: echo "tag=$(basename "$REF")" >> "$GITHUB_OUTPUT"
            - run: echo dir=$(pip cache dir) >> "$GITHUB_OUTPUT"
            - run: echo "::set-output name=done::true" && echo "done"

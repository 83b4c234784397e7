summary: Set variables and paths through GitHub's files
reason: GitHub disabled the `set-env` and `add-path` commands. PowerShell and values of several lines are left alone.
signals:
  - The `(set-env|add-path)` command is disabled
  - Unable to process command '::(set-env|add-path)
rules:
  - text: (?m)\becho "::set-env name=([\w-]+)::((?:[^"\r\n]|\$\([^()\r\n]*\))*)"([ \t]*\r?)$
    to: echo "\1=\2" >> "$GITHUB_ENV"\3
    files: [/.github/, action.yml, action.yaml, "*.sh"]
    unless: (?i)windows|pwsh|powershell|%0A
  - text: (?m)\becho '::set-env name=([\w-]+)::([^'\r\n]*)'([ \t]*\r?)$
    to: echo '\1=\2' >> "$GITHUB_ENV"\3
    files: [/.github/, action.yml, action.yaml, "*.sh"]
    unless: (?i)windows|pwsh|powershell|%0A
  - text: (?m)\becho ::set-env name=([\w-]+)::((?:[^"'#;&|\r\n]|\$\([^()\r\n]*\))*[^"'#;&|\s])([ \t]*\r?)$
    to: echo \1=\2 >> "$GITHUB_ENV"\3
    files: [/.github/, action.yml, action.yaml, "*.sh"]
    unless: (?i)windows|pwsh|powershell|%0A
  - text: (?m)\becho "::add-path()::((?:[^"\r\n]|\$\([^()\r\n]*\))*)"([ \t]*\r?)$
    to: echo "\1\2" >> "$GITHUB_PATH"\3
    files: [/.github/, action.yml, action.yaml, "*.sh"]
    unless: (?i)windows|pwsh|powershell|%0A
  - text: (?m)\becho '::add-path()::([^'\r\n]*)'([ \t]*\r?)$
    to: echo '\1\2' >> "$GITHUB_PATH"\3
    files: [/.github/, action.yml, action.yaml, "*.sh"]
    unless: (?i)windows|pwsh|powershell|%0A
  - text: (?m)\becho ::add-path()::((?:[^"'#;&|\r\n]|\$\([^()\r\n]*\))*[^"'#;&|\s])([ \t]*\r?)$
    to: echo \1\2 >> "$GITHUB_PATH"\3
    files: [/.github/, action.yml, action.yaml, "*.sh"]
    unless: (?i)windows|pwsh|powershell|%0A
examples:
  - log: |
      Error: The `set-env` command is disabled.
    file: .github/workflows/ci.yml
    before: |
      jobs:
        build:
          steps:
            - run: echo "::set-env name=VERSION::$(cat VERSION)"
            - run: echo "::add-path::$HOME/bin"
    after: |
      jobs:
        build:
          steps:
            - run: echo "VERSION=$(cat VERSION)" >> "$GITHUB_ENV"
            - run: echo "$HOME/bin" >> "$GITHUB_PATH"

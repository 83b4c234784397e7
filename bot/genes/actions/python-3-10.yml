summary: Put quotes around Python 3.10
reason: YAML reads 3.10 as the number 3.1.
signals:
  - "[Vv]ersion '?3\\.1'? with arch"
rules:
  - text: (?m)((?:python[\w-]*:[^\n#]*?[ \[,]|^ *- ))3\.10([,\]\s]|$)
    to: \1"3.10"\2
    files: [/.github/workflows/]
examples:
  - log: |
      Error: The version '3.1' with architecture 'x64' was not found for Ubuntu 22.04.
    file: .github/workflows/ci.yml
    before: |
      jobs:
        test:
          strategy:
            matrix:
              python-version: [3.9, 3.10]
    after: |
      jobs:
        test:
          strategy:
            matrix:
              python-version: [3.9, "3.10"]

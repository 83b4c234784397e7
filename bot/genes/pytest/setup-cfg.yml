summary: Name pytest's section in setup.cfg tool:pytest
reason: pytest 4 stopped reading `[pytest]` there.
signals:
  - \[pytest\] section in setup\.cfg files is no longer supported
rules:
  - text: (?m)^\[pytest\]
    to: "[tool:pytest]"
    files: [setup.cfg]
examples:
  - log: |
      Failed: [pytest] section in setup.cfg files is no longer supported, change to [tool:pytest] instead.
    file: setup.cfg
    before: |
      [pytest]
      addopts = -q
    after: |
      [tool:pytest]
      addopts = -q

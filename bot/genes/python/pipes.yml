summary: Use shlex.quote
reason: Python 3.13 removed the `pipes` module, whose `quote` was that of `shlex`.
signals:
  - No module named 'pipes'
rules:
  - rename:
      pipes.quote: shlex.quote
examples:
  - log: |
      ModuleNotFoundError: No module named 'pipes'
    before: |
      import pipes

      print(pipes.quote("a b"))
    after: |
      import shlex

      print(shlex.quote("a b"))

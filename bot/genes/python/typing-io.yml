summary: Import the stream types from typing
reason: Python 3.13 removed `typing.io`.
rules:
  - rename:
      typing.io: typing
examples:
  - log: |
      ModuleNotFoundError: No module named 'typing.io'; 'typing' is not a package
    before: |
      from typing.io import TextIO

      print(TextIO.__name__)
    after: |
      from typing import TextIO

      print(TextIO.__name__)

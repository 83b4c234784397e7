summary: Use re.Pattern
reason: Python 3.13 removed `typing.re`, and 3.7 removed `re._pattern_type`.
signals:
  - No module named 'typing\.re'
  - module '(typing|re)' has no attribute '(re|_pattern_type)'
rules:
  - rename:
      re._pattern_type: re.Pattern
      typing.re.Match: typing.Match
      typing.re.Pattern: typing.Pattern
examples:
  - log: |
      ModuleNotFoundError: No module named 'typing.re'; 'typing' is not a package
    before: |
      from typing.re import Pattern

      print(Pattern[str])
    after: |
      from typing import Pattern

      print(Pattern[str])

summary: Use unittest.TextTestResult
reason: Python 3.12 removed its alias.
rules:
  - rename:
      unittest._TextTestResult: unittest.TextTestResult
examples:
  - log: |
      ImportError: cannot import name '_TextTestResult' from 'unittest'
    before: |
      from unittest import _TextTestResult

      print(_TextTestResult.separator1)
    after: |
      from unittest import TextTestResult

      print(TextTestResult.separator1)

summary: Load tests with unittest's loader
reason: Python 3.13 removed `makeSuite` and `findTestCases`.
rules:
  - replace: unittest.makeSuite($case)
    to: unittest.defaultTestLoader.loadTestsFromTestCase($case)
  - replace: unittest.makeSuite($case, "test")
    to: unittest.defaultTestLoader.loadTestsFromTestCase($case)
  - replace: unittest.findTestCases($module)
    to: unittest.defaultTestLoader.loadTestsFromModule($module)
imports: [import unittest]
examples:
  - log: |
      AttributeError: module 'unittest' has no attribute 'makeSuite'
    before: |
      import unittest

      print(unittest.makeSuite(unittest.TestCase).countTestCases())
    after: |
      import unittest

      print(unittest.defaultTestLoader.loadTestsFromTestCase(unittest.TestCase).countTestCases())

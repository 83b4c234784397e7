summary: Use plistlib.loads and dumps
reason: Python 3.9 removed the old interface.
rules:
  - rename:
      plistlib.readPlistFromBytes: plistlib.loads
      plistlib.writePlistToBytes: plistlib.dumps
examples:
  - log: |
      AttributeError: module 'plistlib' has no attribute 'readPlistFromBytes'
    before: |
      import plistlib

      print(plistlib.readPlistFromBytes(plistlib.writePlistToBytes({"a": 1})))
    after: |
      import plistlib

      print(plistlib.loads(plistlib.dumps({"a": 1})))

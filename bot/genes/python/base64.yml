summary: Use base64.encodebytes and decodebytes
reason: Python 3.9 removed their aliases.
rules:
  - rename:
      base64.decodestring: base64.decodebytes
      base64.encodestring: base64.encodebytes
examples:
  - log: |
      AttributeError: module 'base64' has no attribute 'encodestring'
    before: |
      import base64

      print(base64.encodestring(b"evo"))
    after: |
      import base64

      print(base64.encodebytes(b"evo"))

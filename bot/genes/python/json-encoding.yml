summary: Stop passing encoding to json.loads
reason: Python 3.9 removed the argument, which had no effect.
rules:
  - argument: encoding
    of: [json.load, json.loads]
    to: ""
examples:
  - log: |
      TypeError: __init__() got an unexpected keyword argument 'encoding'
    before: |
      import json

      print(json.loads("[1]", encoding="utf-8"))
    after: |
      import json

      print(json.loads("[1]"))

summary: Import json from the standard library
reason: ItsDangerous 2.1 stopped passing it on.
rules:
  - rename:
      itsdangerous.json: json
examples:
  - log: |
      ImportError: cannot import name 'json' from 'itsdangerous'
    before: |
      from itsdangerous import json

      print(json.dumps([1]))
    after: |
      import json

      print(json.dumps([1]))

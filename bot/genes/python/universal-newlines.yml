summary: Open files without the U mode
reason: Python 3.11 removed the mode. Text files have universal newlines by default.
signals:
  - "invalid mode: '(rU|Ur|U|rtU|rUt|rbU|rUb)'"
rules:
  - text: (\bopen\(.*?, *(?:mode *= *)?["'])(?:rU|Ur|U|rtU|rUt)(["'])
    to: \1r\2
    files: ["*.py"]
  - text: (\bopen\(.*?, *(?:mode *= *)?["'])(?:rbU|rUb)(["'])
    to: \1rb\2
    files: ["*.py"]
examples:
  - log: |
      ValueError: invalid mode: 'rU'
    before: |
      import os

      print(open(os.devnull, "rU").read())
    after: |
      import os

      print(open(os.devnull, "r").read())

summary: Put a pattern's flags at its start
reason: Since Python 3.11, flags such as `(?i)` must come first. They always applied to the whole pattern.
signals:
  - global flags not at the start of the expression
rules:
  - text: (\bre\.\w+\(\s*[rb]*(?:'''|"""|["']))([^"'\n]*?[^"'\\\n])(\(\?[aims]+\))
    to: \1\3\2
    files: ["*.py"]
examples:
  - log: |
      error: global flags not at the start of the expression at position 4
    before: |
      import re

      print(bool(re.match(r"^evo(?i)", "EVO")))
    after: |
      import re

      print(bool(re.match(r"(?i)^evo", "EVO")))

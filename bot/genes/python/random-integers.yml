summary: Give randint and randrange whole numbers
reason: Since Python 3.12 they no longer convert a float such as `1e6`.
signals:
  - "'float' object cannot be interpreted as an integer"
rules:
  - text: (\brand(?:int|range)\((?:[^()\n]*, *)?)(\d+[eE]\d+|\d+\.0)( *[,)])
    to: \1int(\2)\3
    files: ["*.py"]
    where: file
examples:
  - log: |
      TypeError: 'float' object cannot be interpreted as an integer
    before: |
      import random

      print(0 <= random.randint(0, 1e6) <= 1e6)
    after: |
      import random

      print(0 <= random.randint(0, int(1e6)) <= 1e6)

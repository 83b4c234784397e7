summary: Give random.sample a sequence
reason: Since Python 3.11, `random.sample` no longer makes a tuple of a set.
signals:
  - Population must be a sequence
rules:
  - text: \bsample\(([\w.]+(?:\([\w.]*\))?),
    to: sample(tuple(\1),
    files: ["*.py"]
    where: line
examples:
  - log: |
      TypeError: Population must be a sequence.  For dicts or sets, use sorted(d).
    before: |
      import random

      numbers = {1, 2, 3}
      print(random.Random(1).sample(numbers, 2))
    after: |
      import random

      numbers = {1, 2, 3}
      print(random.Random(1).sample(tuple(numbers), 2))

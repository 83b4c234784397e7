summary: Pass axis by name
reason: Since pandas 2.0, `drop` and `concat` take it only as a keyword.
signals:
  - (drop|concat)\(\) takes .*positional arguments? but
rules:
  - replace: $data.drop($labels, $axis)
    to: $data.drop($labels, axis=$axis)
  - replace: $data.drop($labels, $axis, inplace=$inplace)
    to: $data.drop($labels, axis=$axis, inplace=$inplace)
  - replace: pandas.concat($parts, $axis)
    to: pandas.concat($parts, axis=$axis)
imports: [import pandas]
examples:
  - log: |
      TypeError: DataFrame.drop() takes from 1 to 2 positional arguments but 3 were given
    before: |
      import pandas as pd

      frame = pd.DataFrame({"a": [1], "b": [2]})
      print(list(frame.drop("a", 1)))
    after: |
      import pandas as pd

      frame = pd.DataFrame({"a": [1], "b": [2]})
      print(list(frame.drop("a", axis=1)))

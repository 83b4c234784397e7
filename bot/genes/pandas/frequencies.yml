summary: Use the frequency names of pandas 3
reason: pandas 3.0 removed the aliases `H`, `T`, `S`, `M`, `Q` and `Y`. Periods keep the last three.
signals:
  - "Invalid frequency: \\d*[HTSMQYA]\\b"
  - "'[MQY]' is no longer supported for offsets"
rules:
  - text: ((?:\bfreq=|\.(?:resample|asfreq|floor|ceil|round)\()["']\d*)H(["'])
    to: \1h\2
    files: ["*.py"]
    where: file
  - text: ((?:\bfreq=|\.(?:resample|asfreq|floor|ceil|round)\()["']\d*)T(["'])
    to: \1min\2
    files: ["*.py"]
    where: file
  - text: ((?:\bfreq=|\.(?:resample|asfreq|floor|ceil|round)\()["']\d*)S(["'])
    to: \1s\2
    files: ["*.py"]
    where: file
  - text: ((?:\bdate_range\(.*\bfreq=|\.resample\()["']\d*[MQY])(["'])
    to: \1E\2
    files: ["*.py"]
    where: line
examples:
  - log: |
      ValueError: Invalid frequency: 6H. Failed to parse with error message: ValueError('Invalid frequency: H. Did you mean h?')
    before: |
      import pandas as pd

      print(pd.date_range("2020-01-01", periods=2, freq="6H")[1])
    after: |
      import pandas as pd

      print(pd.date_range("2020-01-01", periods=2, freq="6h")[1])
  - log: |
      ValueError: Invalid frequency: M. Failed to parse with error message: ValueError("'M' is no longer supported for offsets. Please use 'ME' instead.")
    before: |
      import pandas as pd

      print(pd.date_range("2020-01-01", periods=2, freq="M")[1])
    after: |
      import pandas as pd

      print(pd.date_range("2020-01-01", periods=2, freq="ME")[1])

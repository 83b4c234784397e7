summary: Use the argument names of pandas 2
reason: pandas 2.0 removed the old ones.
signals:
  - unexpected keyword argument '(line_terminator|closed|error_bad_lines|null_counts|squeeze)'
rules:
  - argument: line_terminator
    of: [$data.to_csv]
    to: lineterminator
  - argument: null_counts
    of: [$data.info]
    to: show_counts
  - argument: closed
    of: [pandas.bdate_range, pandas.date_range]
    to: inclusive
  - replace: pandas.read_csv($$$arguments, squeeze=True)
    to: pandas.read_csv($$$arguments).squeeze("columns")
  - replace: pandas.read_excel($$$arguments, squeeze=True)
    to: pandas.read_excel($$$arguments).squeeze("columns")
  - replace: pandas.read_table($$$arguments, squeeze=True)
    to: pandas.read_table($$$arguments).squeeze("columns")
  - text: \berror_bad_lines=False(,\s*)warn_bad_lines=False
    to: on_bad_lines="skip"
    files: ["*.py"]
  - text: \berror_bad_lines=False(,\s*warn_bad_lines=True)?
    to: on_bad_lines="warn"
    files: ["*.py"]
imports: [import pandas]
examples:
  - log: |
      TypeError: read_csv() got an unexpected keyword argument 'squeeze'
    before: |
      import io

      import pandas as pd

      print(pd.read_csv(io.StringIO("a\n1"), squeeze=True).tolist())
    after: |
      import io

      import pandas as pd

      print(pd.read_csv(io.StringIO("a\n1")).squeeze("columns").tolist())
  - log: |
      TypeError: NDFrame.to_csv() got an unexpected keyword argument 'line_terminator'. Did you mean 'lineterminator'?
    before: |
      import pandas as pd

      frame = pd.DataFrame({"a": [1]})
      print(frame.to_csv(line_terminator=";"))
    after: |
      import pandas as pd

      frame = pd.DataFrame({"a": [1]})
      print(frame.to_csv(lineterminator=";"))
  - log: |
      TypeError: read_csv() got an unexpected keyword argument 'error_bad_lines'. Did you mean 'on_bad_lines'?
    before: |
      import io

      import pandas as pd

      print(len(pd.read_csv(io.StringIO("a\n1\n2,3"), error_bad_lines=False)))
    after: |
      import io

      import pandas as pd

      print(len(pd.read_csv(io.StringIO("a\n1\n2,3"), on_bad_lines="warn")))

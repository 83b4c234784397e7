summary: Replace the methods that pandas 3 removed
reason: Each has a successor that gives the same result.
signals:
  - "'(DataFrame|Series|Styler)' object has no attribute '(applymap|backfill|pad)'"
  - fillna\(\) got an unexpected keyword argument 'method'
  - unexpected keyword argument 'delim_whitespace'
rules:
  - attributes:
      applymap: map
    where: repository
  - replace: $data.backfill($$$arguments)
    to: $data.bfill($$$arguments)
  - replace: $data.pad()
    to: $data.ffill()
  - text: \.fillna\(method=["'](?:ffill|pad)["'](?:, *)?
    to: .ffill(
    files: ["*.py"]
  - text: \.fillna\(method=["'](?:bfill|backfill)["'](?:, *)?
    to: .bfill(
    files: ["*.py"]
  - text: \bdelim_whitespace=True
    to: sep=r"\\s+"
    files: ["*.py"]
examples:
  - log: |
      TypeError: NDFrame.fillna() got an unexpected keyword argument 'method'
    before: |
      import pandas as pd

      frame = pd.DataFrame({"a": [1.0, None]})
      print(frame.fillna(method="ffill").applymap(int).to_dict())
    after: |
      import pandas as pd

      frame = pd.DataFrame({"a": [1.0, None]})
      print(frame.ffill().map(int).to_dict())

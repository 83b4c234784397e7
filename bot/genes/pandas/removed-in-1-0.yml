summary: Replace the methods that pandas 1.0 removed
reason: Each has a successor that gives the same result.
signals:
  - object has no attribute '(as_matrix|get_values|clip_lower|clip_upper|weekday_name)'
rules:
  - replace: $data.as_matrix()
    to: $data.to_numpy()
  - replace: $data.get_values()
    to: $data.to_numpy()
  - replace: $data.clip_lower($bound)
    to: $data.clip(lower=$bound)
  - replace: $data.clip_upper($bound)
    to: $data.clip(upper=$bound)
  - replace: $time.weekday_name
    to: $time.day_name()
examples:
  - log: |
      AttributeError: 'DataFrame' object has no attribute 'as_matrix'
    before: |
      import pandas as pd

      frame = pd.DataFrame({"a": [1, 5]})
      print(frame.as_matrix().tolist())
    after: |
      import pandas as pd

      frame = pd.DataFrame({"a": [1, 5]})
      print(frame.to_numpy().tolist())

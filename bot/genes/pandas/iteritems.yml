summary: Call items and is_monotonic_increasing
reason: pandas 2.0 removed the aliases `iteritems` and `is_monotonic`.
signals:
  - "'(\\w*DataFrame|\\w*Series|\\w*Index)' object has no attribute '(iteritems|is_monotonic)'"
rules:
  - replace: $data.iteritems()
    to: $data.items()
    where: file
  - attributes:
      is_monotonic: is_monotonic_increasing
examples:
  - log: |
      AttributeError: 'Series' object has no attribute 'iteritems'
    before: |
      import pandas as pd

      series = pd.Series([3, 4])
      print(dict(series.iteritems()))
    after: |
      import pandas as pd

      series = pd.Series([3, 4])
      print(dict(series.items()))

summary: Import these names from where pandas keeps them now
reason: pandas 1.0 to 2.0 removed the old locations.
signals:
  - module 'pandas' has no attribute '(np|datetime|SparseArray|Int64Index|UInt64Index|Float64Index)'
  - No module named 'pandas\.util\.testing'
  - module 'pandas\.(util|io\.json|core\.common)' has no attribute
  - cannot import name '\w+' from 'pandas
rules:
  - rename:
      pandas.SparseArray: pandas.arrays.SparseArray
      pandas.core.common.SettingWithCopyError: pandas.errors.SettingWithCopyError
      pandas.core.common.SettingWithCopyWarning: pandas.errors.SettingWithCopyWarning
      pandas.datetime: datetime.datetime
      pandas.io.json.json_normalize: pandas.json_normalize
      pandas.np: numpy
      pandas.util.testing.assert_extension_array_equal: pandas.testing.assert_extension_array_equal
      pandas.util.testing.assert_frame_equal: pandas.testing.assert_frame_equal
      pandas.util.testing.assert_index_equal: pandas.testing.assert_index_equal
      pandas.util.testing.assert_series_equal: pandas.testing.assert_series_equal
  - replace: pandas.Int64Index($values)
    to: pandas.Index($values, dtype="int64")
  - replace: pandas.UInt64Index($values)
    to: pandas.Index($values, dtype="uint64")
  - replace: pandas.Float64Index($values)
    to: pandas.Index($values, dtype="float64")
imports: [import pandas]
examples:
  - log: |
      ImportError: cannot import name 'json_normalize' from 'pandas.io.json'
    before: |
      from pandas.io.json import json_normalize

      print(list(json_normalize({"a": {"b": 1}})))
    after: |
      from pandas import json_normalize

      print(list(json_normalize({"a": {"b": 1}})))
  - log: |
      AttributeError: module 'pandas' has no attribute 'Float64Index'
    before: |
      import pandas as pd

      print(pd.Float64Index([1]).tolist())
    after: |
      import pandas as pd

      print(pd.Index([1], dtype="float64").tolist())

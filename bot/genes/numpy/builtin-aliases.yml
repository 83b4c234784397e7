summary: Use Python's own types in place of NumPy's aliases
reason: NumPy 1.24 removed `np.float` and its kin, which were the built-in types.
rules:
  - rename:
      numpy.bool: bool
      numpy.complex: complex
      numpy.float: float
      numpy.int: int
      numpy.long: int
      numpy.object: object
      numpy.str: str
      numpy.unicode: str
examples:
  - log: |
      AttributeError: module 'numpy' has no attribute 'int'.
    before: |
      import numpy as np

      print(np.zeros(2, dtype=np.int).dtype, np.float("1.5"))
    after: |
      import numpy as np

      print(np.zeros(2, dtype=int).dtype, float("1.5"))

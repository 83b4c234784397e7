summary: Replace the functions that NumPy 1 removed
reason: Each was a thin wrapper or an alias.
rules:
  - replace: numpy.asscalar($array)
    to: $array.item()
  - replace: numpy.alen($array)
    to: len(numpy.atleast_1d($array))
  - rename:
      numpy.loads: pickle.loads
      numpy.rank: numpy.ndim
      numpy.testing.utils: numpy.testing
      numpy.typeDict: numpy.sctypeDict
      numpy.warnings: warnings
imports: [import numpy]
examples:
  - log: |
      AttributeError: module 'numpy' has no attribute 'asscalar'
    before: |
      import numpy as np

      print(np.asscalar(np.array([3])), np.alen([1, 2]))
    after: |
      import numpy as np

      print(np.array([3]).item(), len(np.atleast_1d([1, 2])))

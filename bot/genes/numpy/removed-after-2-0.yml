summary: Use isin, trapezoid and vstack
reason: NumPy deprecated `in1d`, `trapz` and `row_stack` in 2.0, and has since removed them.
rules:
  - rename:
      numpy.row_stack: numpy.vstack
      numpy.trapz: numpy.trapezoid
  - replace: numpy.in1d($$$arguments)
    to: numpy.isin($$$arguments).ravel()
imports: [import numpy]
examples:
  - log: |
      AttributeError: module 'numpy' has no attribute 'trapz'
    before: |
      import numpy as np

      print(np.trapz([1, 2]), np.in1d([[1], [2]], [2]))
    after: |
      import numpy as np

      print(np.trapezoid([1, 2]), np.isin([[1], [2]], [2]).ravel())

summary: Pass method to percentile and quantile
reason: NumPy renamed `interpolation` in 1.22, and has since removed it.
rules:
  - argument: interpolation
    of: [numpy.nanpercentile, numpy.nanquantile, numpy.percentile, numpy.quantile]
    to: method
examples:
  - log: |
      TypeError: percentile() got an unexpected keyword argument 'interpolation'
    before: |
      import numpy as np

      print(np.percentile([1, 2], 50, interpolation="lower"))
    after: |
      import numpy as np

      print(np.percentile([1, 2], 50, method="lower"))

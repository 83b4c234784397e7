summary: Pass shape to reshape
reason: NumPy renamed `newshape` in 2.1, and has since removed it.
signals:
  - unexpected keyword argument 'newshape'
  - reshape\(\) missing 1 required positional argument
rules:
  - argument: newshape
    of: [numpy.reshape]
    to: shape
examples:
  - log: |
      TypeError: reshape() got an unexpected keyword argument 'newshape'
    before: |
      import numpy as np

      print(np.reshape([1, 2], newshape=(2, 1)).shape)
    after: |
      import numpy as np

      print(np.reshape([1, 2], shape=(2, 1)).shape)

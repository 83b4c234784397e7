summary: Use asarray to copy only when needed
reason: Since NumPy 2.0, `copy=False` forbids a copy. It used to avoid one where possible.
signals:
  - Unable to avoid copy while creating an array
rules:
  - replace: numpy.array($value, copy=False)
    to: numpy.asarray($value)
  - replace: numpy.array($value, dtype=$type, copy=False)
    to: numpy.asarray($value, dtype=$type)
  - replace: numpy.array($value, copy=False, dtype=$type)
    to: numpy.asarray($value, dtype=$type)
  - replace: numpy.array($value, $type, copy=False)
    to: numpy.asarray($value, $type)
imports: [import numpy]
examples:
  - log: |
      ValueError: Unable to avoid copy while creating an array as requested.
    before: |
      import numpy as np

      print(np.array([1, 2], dtype=float, copy=False))
    after: |
      import numpy as np

      print(np.asarray([1, 2], dtype=float))

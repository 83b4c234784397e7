summary: Replace the methods that NumPy's arrays have lost
reason: NumPy 2.0 removed `ptp` and `newbyteorder` from arrays, and 2.3 removed `tostring`.
signals:
  - "`(ptp|newbyteorder)` was removed from the ndarray class"
  - "'numpy\\.ndarray' object has no attribute '(ptp|newbyteorder|tostring)'"
rules:
  - replace: $array.ptp($$$arguments)
    to: numpy.ptp($array, $$$arguments)
  - replace: $array.tostring()
    to: $array.tobytes()
  - replace: $array.newbyteorder($$$order)
    to: $array.view($array.dtype.newbyteorder($$$order))
    where: line
imports: [import numpy]
examples:
  - log: |
      AttributeError: `ptp` was removed from the ndarray class in NumPy 2.0. Use np.ptp(arr, ...) instead.
    before: |
      import numpy

      heights = numpy.array([1, 4])
      print(heights.ptp(axis=0))
    after: |
      import numpy

      heights = numpy.array([1, 4])
      print(numpy.ptp(heights, axis=0))
  - log: |
      AttributeError: `newbyteorder` was removed from the ndarray class in NumPy 2.0. Use `arr.view(arr.dtype.newbyteorder(order))` instead.
    before: |
      import numpy

      heights = numpy.array([1, 4], dtype=">i2").byteswap()
      print(heights.newbyteorder())
    after: |
      import numpy

      heights = numpy.array([1, 4], dtype=">i2").byteswap()
      print(heights.view(heights.dtype.newbyteorder()))

summary: Call tobytes and frombytes on arrays
reason: Python 3.9 removed the aliases `tostring` and `fromstring`.
signals:
  - "'array\\.array' object has no attribute '(tostring|fromstring)'"
rules:
  - replace: $array.tostring()
    to: $array.tobytes()
  - attributes:
      fromstring: frombytes
    where: line
examples:
  - log: |
      AttributeError: 'array.array' object has no attribute 'tostring'
    before: |
      import array

      print(array.array("B", [1, 2]).tostring())
    after: |
      import array

      print(array.array("B", [1, 2]).tobytes())

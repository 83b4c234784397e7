summary: Read binary data with frombuffer
reason: NumPy 2.3 removed the binary mode of `fromstring`. The copy keeps the array writable.
signals:
  - The binary mode of fromstring is removed
rules:
  - replace: numpy.fromstring($data, dtype=$type)
    to: numpy.frombuffer($data, dtype=$type).copy()
  - replace: numpy.fromstring($data, $type)
    to: numpy.frombuffer($data, $type).copy()
imports: [import numpy]
examples:
  - log: |
      ValueError: The binary mode of fromstring is removed, use frombuffer instead
    before: |
      import numpy as np

      print(np.fromstring(b"ab", dtype=np.uint8))
    after: |
      import numpy as np

      print(np.frombuffer(b"ab", dtype=np.uint8).copy())

summary: Use time.process_time
reason: Python 3.8 removed `time.clock`, which gave processor time everywhere but on Windows.
rules:
  - rename:
      time.clock: time.process_time
examples:
  - log: |
      AttributeError: module 'time' has no attribute 'clock'
    before: |
      import time

      print(time.clock() >= 0)
    after: |
      import time

      print(time.process_time() >= 0)

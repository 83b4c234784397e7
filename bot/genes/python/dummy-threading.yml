summary: Import threading itself
reason: Python 3.9 removed the stand-ins for builds without threads.
rules:
  - rename:
      dummy_threading: threading
examples:
  - log: |
      ModuleNotFoundError: No module named 'dummy_threading'
    before: |
      from dummy_threading import Lock

      print(Lock().acquire())
    after: |
      from threading import Lock

      print(Lock().acquire())

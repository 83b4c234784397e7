summary: Import Traversable from importlib.resources.abc
reason: Python 3.14 removed these classes from `importlib.abc`.
rules:
  - rename:
      importlib.abc.ResourceReader: importlib.resources.abc.ResourceReader
      importlib.abc.Traversable: importlib.resources.abc.Traversable
      importlib.abc.TraversableResources: importlib.resources.abc.TraversableResources
examples:
  - log: |
      ImportError: cannot import name 'Traversable' from 'importlib.abc'
    before: |
      from importlib.abc import Traversable

      print(Traversable.__name__)
    after: |
      from importlib.resources.abc import Traversable

      print(Traversable.__name__)

summary: Find a module's loader through its spec
reason: Python 3.12 removed `importlib.find_loader`, and 3.14 removed `pkgutil.find_loader` and `get_loader`.
rules:
  - replace: importlib.find_loader($name)
    to: getattr(importlib.util.find_spec($name), "loader", None)
  - replace: pkgutil.find_loader($name)
    to: getattr(importlib.util.find_spec($name), "loader", None)
  - replace: pkgutil.get_loader($name)
    to: getattr(importlib.util.find_spec($name), "loader", None)
imports: [import importlib.util, import pkgutil]
examples:
  - log: |
      AttributeError: module 'pkgutil' has no attribute 'find_loader'
    before: |
      import pkgutil

      print(pkgutil.find_loader("json") is None, pkgutil.find_loader("no_such_module") is None)
    after: |
      import importlib.util

      print(getattr(importlib.util.find_spec("json"), "loader", None) is None, getattr(importlib.util.find_spec("no_such_module"), "loader", None) is None)

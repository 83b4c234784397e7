summary: Replace imp with importlib
reason: Python 3.12 removed the `imp` module.
signals:
  - No module named 'imp'
rules:
  - rename:
      imp.acquire_lock: _imp.acquire_lock
      imp.cache_from_source: importlib.util.cache_from_source
      imp.is_builtin: _imp.is_builtin
      imp.is_frozen: _imp.is_frozen
      imp.lock_held: _imp.lock_held
      imp.new_module: types.ModuleType
      imp.release_lock: _imp.release_lock
      imp.reload: importlib.reload
      imp.source_from_cache: importlib.util.source_from_cache
  - replace: imp.load_source($name, $path)
    to: _load_source($name, $path)
  - replace: imp.get_magic()
    to: importlib.util.MAGIC_NUMBER
  - replace: imp.get_tag()
    to: sys.implementation.cache_tag
imports: [import imp, import importlib.util, import sys]
define:
  - |
    import importlib.machinery
    import importlib.util
    import sys


    def _load_source(name, path):
        loader = importlib.machinery.SourceFileLoader(name, path)
        spec = importlib.util.spec_from_file_location(name, path, loader=loader)
        module = sys.modules.setdefault(name, importlib.util.module_from_spec(spec))
        loader.exec_module(module)
        return module
examples:
  - log: |
      ModuleNotFoundError: No module named 'imp'
    before: |
      import imp
      import string

      print(imp.reload(string).digits, imp.new_module("plugin"))
    after: |
      import importlib
      import string
      import types

      print(importlib.reload(string).digits, types.ModuleType("plugin"))
  - log: |
      ModuleNotFoundError: No module named 'imp'
    before: |
      import imp
      import keyword

      print(imp.load_source("words", keyword.__file__).iskeyword("if"))
    after: |
      import importlib.machinery
      import importlib.util
      import keyword
      import sys


      def _load_source(name, path):
          loader = importlib.machinery.SourceFileLoader(name, path)
          spec = importlib.util.spec_from_file_location(name, path, loader=loader)
          module = sys.modules.setdefault(name, importlib.util.module_from_spec(spec))
          loader.exec_module(module)
          return module


      print(_load_source("words", keyword.__file__).iskeyword("if"))

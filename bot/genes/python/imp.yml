summary: Replace imp with importlib
reason: Python 3.12 removed the `imp` module.
signals:
  - No module named 'imp'
rules:
  - rename:
      imp.cache_from_source: importlib.util.cache_from_source
      imp.find_module: _find_module
      imp.load_module: _load_module
      imp.new_module: types.ModuleType
      imp.reload: importlib.reload
      imp.source_from_cache: importlib.util.source_from_cache
  - replace: imp.load_source($name, $path)
    to: _load_source($name, $path)
  - replace: imp.load_source($name, $path, $file)
    to: _load_source($name, $path)
  - replace: imp.PY_SOURCE
    to: "1"
  - replace: imp.PY_COMPILED
    to: "2"
  - replace: imp.C_EXTENSION
    to: "3"
  - replace: imp.PKG_DIRECTORY
    to: "5"
  - replace: imp.C_BUILTIN
    to: "6"
  - replace: imp.acquire_lock()
    to: _imp.acquire_lock()
  - replace: imp.lock_held()
    to: _imp.lock_held()
  - replace: imp.release_lock()
    to: _imp.release_lock()
  - replace: imp.is_builtin($name)
    to: _imp.is_builtin($name)
  - replace: imp.is_frozen($name)
    to: _imp.is_frozen($name)
  - replace: imp.get_magic()
    to: importlib.util.MAGIC_NUMBER
  - replace: imp.get_tag()
    to: sys.implementation.cache_tag
imports: [import _imp, import imp, import importlib.util, import sys]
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
  - |
    import importlib.machinery
    import os
    import sys
    import tokenize


    def _find_module(name, path=None):
        """Return a module's open file, its path, and its suffix, mode and kind, as imp did."""
        if path is None and name in sys.builtin_module_names:
            return None, None, ("", "", 6)
        spec = None if "." in name else importlib.machinery.PathFinder.find_spec(name, path)
        if spec is None or not spec.has_location:
            raise ImportError("No module named %r" % name, name=name)
        if spec.submodule_search_locations:
            return None, os.path.dirname(spec.origin), ("", "", 5)
        suffix = os.path.basename(spec.origin)[len(name) :]
        if suffix == ".py":
            return tokenize.open(spec.origin), spec.origin, (suffix, "r", 1)
        return open(spec.origin, "rb"), spec.origin, (suffix, "rb", 2 if suffix == ".pyc" else 3)
  - |
    import importlib.machinery
    import importlib.util
    import os
    import sys


    def _load_module(name, file, path, details):
        """Load the module that _find_module found, or load it again."""
        if path is None:
            return importlib.import_module(name)
        if os.path.isdir(path):
            path = os.path.join(path, "__init__.py")
        loader = importlib.machinery.SourceFileLoader(name, path) if details[2] == 1 else None
        spec = importlib.util.spec_from_file_location(name, path, loader=loader)
        module = sys.modules.setdefault(name, importlib.util.module_from_spec(spec))
        spec.loader.exec_module(module)
        return module
examples:
  - log: |
      ModuleNotFoundError: No module named 'imp'
    before: |
      import imp

      print(imp.load_module("colorsys", *imp.find_module("colorsys")).ONE_THIRD)
      print(imp.find_module("json")[2] == ("", "", imp.PKG_DIRECTORY), imp.find_module("keyword")[2])
    after: |
      import importlib.machinery
      import importlib.util
      import os
      import sys
      import tokenize


      def _load_module(name, file, path, details):
          """Load the module that _find_module found, or load it again."""
          if path is None:
              return importlib.import_module(name)
          if os.path.isdir(path):
              path = os.path.join(path, "__init__.py")
          loader = importlib.machinery.SourceFileLoader(name, path) if details[2] == 1 else None
          spec = importlib.util.spec_from_file_location(name, path, loader=loader)
          module = sys.modules.setdefault(name, importlib.util.module_from_spec(spec))
          spec.loader.exec_module(module)
          return module


      def _find_module(name, path=None):
          """Return a module's open file, its path, and its suffix, mode and kind, as imp did."""
          if path is None and name in sys.builtin_module_names:
              return None, None, ("", "", 6)
          spec = None if "." in name else importlib.machinery.PathFinder.find_spec(name, path)
          if spec is None or not spec.has_location:
              raise ImportError("No module named %r" % name, name=name)
          if spec.submodule_search_locations:
              return None, os.path.dirname(spec.origin), ("", "", 5)
          suffix = os.path.basename(spec.origin)[len(name) :]
          if suffix == ".py":
              return tokenize.open(spec.origin), spec.origin, (suffix, "r", 1)
          return open(spec.origin, "rb"), spec.origin, (suffix, "rb", 2 if suffix == ".pyc" else 3)


      print(_load_module("colorsys", *_find_module("colorsys")).ONE_THIRD)
      print(_find_module("json")[2] == ("", "", 5), _find_module("keyword")[2])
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

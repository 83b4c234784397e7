summary: Ask a finder for a spec
reason: Python 3.12 removed the finders' `find_module`.
signals:
  - "'(FileFinder|zipimporter)' object has no attribute 'find_module'"
rules:
  - replace: $finder.find_module($name)
    to: getattr($finder.find_spec($name), "loader", None)
examples:
  - log: |
      AttributeError: 'FileFinder' object has no attribute 'find_module'
    before: |
      import json
      import pkgutil

      finder = pkgutil.get_importer(json.__path__[0])
      print(finder.find_module("tool").name)
    after: |
      import json
      import pkgutil

      finder = pkgutil.get_importer(json.__path__[0])
      print(getattr(finder.find_spec("tool"), "loader", None).name)

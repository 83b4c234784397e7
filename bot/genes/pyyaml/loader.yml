summary: Name the loader that yaml.load used
reason: PyYAML 6 requires a loader. The default was `FullLoader`; for plain data, `safe_load` is the safer choice.
signals:
  - "load(_all)?\\(\\) missing 1 required positional argument: 'Loader'"
  - calling yaml\.load(_all)?\(\) without Loader
rules:
  - replace: yaml.load($stream)
    to: yaml.load($stream, Loader=yaml.FullLoader)
  - replace: yaml.load_all($stream)
    to: yaml.load_all($stream, Loader=yaml.FullLoader)
  - replace: yaml.load(stream=$stream)
    to: yaml.load(stream=$stream, Loader=yaml.FullLoader)
  - replace: yaml.load_all(stream=$stream)
    to: yaml.load_all(stream=$stream, Loader=yaml.FullLoader)
imports: [import yaml]
examples:
  - log: |
      TypeError: load() missing 1 required positional argument: 'Loader'
    before: |
      import yaml

      print(yaml.load("size: !!python/tuple [1, 2]"))
    after: |
      import yaml

      print(yaml.load("size: !!python/tuple [1, 2]", Loader=yaml.FullLoader))

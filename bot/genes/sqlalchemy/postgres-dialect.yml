summary: Call the dialect postgresql
reason: SQLAlchemy 1.4 removed the alias `postgres`.
signals:
  - "Can't load plugin: sqlalchemy\\.dialects:postgres\\b"
rules:
  - text: (["'])postgres((?:\+\w+)?://)
    to: \1postgresql\2
    files: ["*.py"]
    where: file
examples:
  - log: |
      NoSuchModuleError: Can't load plugin: sqlalchemy.dialects:postgres
    before: |
      from sqlalchemy.engine.url import make_url

      print(make_url("postgres:///shop").get_dialect().name)
    after: |
      from sqlalchemy.engine.url import make_url

      print(make_url("postgresql:///shop").get_dialect().name)

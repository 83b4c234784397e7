summary: Stop passing convert_unicode to create_engine
reason: SQLAlchemy 2.0 removed the argument, which Python 3's drivers do not need.
signals:
  - Invalid argument\(s\) .*'convert_unicode'.* sent to create_engine
rules:
  - argument: convert_unicode
    of: [sqlalchemy.create_engine, sqlalchemy.engine.create_engine]
    to: ""
examples:
  - log: |
      TypeError: Invalid argument(s) 'convert_unicode' sent to create_engine(), using configuration SQLiteDialect_pysqlite/SingletonThreadPool/Engine.
    before: |
      from sqlalchemy import create_engine

      print(create_engine("sqlite://", convert_unicode=True).name)
    after: |
      from sqlalchemy import create_engine

      print(create_engine("sqlite://").name)

summary: Ask an inspector about tables
reason: SQLAlchemy 2.0 removed these methods from the engine.
signals:
  - "'Engine' object has no attribute '(table_names|has_table)'"
rules:
  - replace: $engine.table_names($$$arguments)
    to: sqlalchemy.inspect($engine).get_table_names($$$arguments)
  - replace: $engine.has_table($$$arguments)
    to: sqlalchemy.inspect($engine).has_table($$$arguments)
imports: [import sqlalchemy]
examples:
  - log: |
      AttributeError: 'Engine' object has no attribute 'table_names'
    before: |
      import sqlalchemy

      engine = sqlalchemy.create_engine("sqlite://")
      print(engine.table_names())
    after: |
      import sqlalchemy

      engine = sqlalchemy.create_engine("sqlite://")
      print(sqlalchemy.inspect(engine).get_table_names())

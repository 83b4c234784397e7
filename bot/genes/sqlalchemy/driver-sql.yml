summary: Run plain queries with exec_driver_sql
reason: In SQLAlchemy 2.0 a connection's `execute` takes no string. Writes are left alone, since they now need a commit too.
signals:
  - "(?i)Not an executable object: .(\\\\n|\\s)*(select|show|pragma|explain)\\b"
rules:
  - attributes:
      execute: exec_driver_sql
    where: line
examples:
  - log: |
      ObjectNotExecutableError: Not an executable object: 'select 1'
    before: |
      import sqlalchemy

      connection = sqlalchemy.create_engine("sqlite://").connect()
      print(connection.execute("select 1").scalar())
    after: |
      import sqlalchemy

      connection = sqlalchemy.create_engine("sqlite://").connect()
      print(connection.exec_driver_sql("select 1").scalar())

summary: Wrap plain SQL in text()
reason: SQLAlchemy 2.0 no longer does so for a session.
signals:
  - Textual SQL expression .* should be explicitly declared as text\(
rules:
  - replace: $session.execute($sql)
    to: $session.execute(sqlalchemy.text($sql))
    where: line
  - replace: $session.execute($sql, $values)
    to: $session.execute(sqlalchemy.text($sql), $values)
    where: line
imports: [import sqlalchemy]
examples:
  - log: |
      ArgumentError: Textual SQL expression 'select :a' should be explicitly declared as text('select :a')
    before: |
      import sqlalchemy
      from sqlalchemy.orm import Session

      session = Session(sqlalchemy.create_engine("sqlite://"))
      print(session.execute("select :a", {"a": 1}).scalar())
    after: |
      import sqlalchemy
      from sqlalchemy.orm import Session

      session = Session(sqlalchemy.create_engine("sqlite://"))
      print(session.execute(sqlalchemy.text("select :a"), {"a": 1}).scalar())

summary: Pass columns to select, and conditions to case, one by one
reason: SQLAlchemy 2.0 no longer takes them as a list.
signals:
  - Did you mean to say select\(
  - Column expression, FROM clause, or other columns clause element expected, got \[
  - The "whens" argument to case\(\)
rules:
  - replace: sqlalchemy.select([$$$columns])
    to: sqlalchemy.select($$$columns)
  - replace: sqlalchemy.sql.select([$$$columns])
    to: sqlalchemy.sql.select($$$columns)
  - replace: sqlalchemy.sql.expression.select([$$$columns])
    to: sqlalchemy.sql.expression.select($$$columns)
  - replace: sqlalchemy.case([$$$whens])
    to: sqlalchemy.case($$$whens)
  - replace: sqlalchemy.sql.case([$$$whens])
    to: sqlalchemy.sql.case($$$whens)
  - replace: sqlalchemy.sql.expression.case([$$$whens])
    to: sqlalchemy.sql.expression.case($$$whens)
  - replace: sqlalchemy.case([$$$whens], else_=$otherwise)
    to: sqlalchemy.case($$$whens, else_=$otherwise)
  - replace: sqlalchemy.sql.case([$$$whens], else_=$otherwise)
    to: sqlalchemy.sql.case($$$whens, else_=$otherwise)
  - replace: sqlalchemy.sql.expression.case([$$$whens], else_=$otherwise)
    to: sqlalchemy.sql.expression.case($$$whens, else_=$otherwise)
  - text: \bselect\(([a-z_]\w*)\)
    to: select(*\1)
    files: ["*.py"]
    where: line
imports: [import sqlalchemy, import sqlalchemy.sql, import sqlalchemy.sql.expression]
examples:
  - log: |
      ArgumentError: Column expression, FROM clause, or other columns clause element expected, got [<sqlalchemy.sql.elements.ColumnClause at 0x7f3d29412a50; a>, <sqlalchemy.sql.elements.ColumnClause at 0x7f3d293eb4d0; b>].
    before: |
      from sqlalchemy import column, select

      print(select([column("a"), column("b")]))
    after: |
      from sqlalchemy import column, select

      print(select(column("a"), column("b")))

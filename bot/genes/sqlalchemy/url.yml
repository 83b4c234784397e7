summary: Build a database's address with URL.create
reason: Since SQLAlchemy 2.0, `URL` itself needs every field.
signals:
  - (URL\.)?__new__\(\) missing \d required positional arguments?:.*'query'
rules:
  - replace: sqlalchemy.engine.URL($$$arguments)
    to: sqlalchemy.engine.URL.create($$$arguments)
  - replace: sqlalchemy.engine.url.URL($$$arguments)
    to: sqlalchemy.engine.url.URL.create($$$arguments)
imports: [import sqlalchemy.engine, import sqlalchemy.engine.url]
examples:
  - log: |
      TypeError: URL.__new__() missing 5 required positional arguments: 'username', 'password', 'host', 'port', and 'query'
    before: |
      from sqlalchemy.engine.url import URL

      print(URL("sqlite", database="shop.db"))
    after: |
      from sqlalchemy.engine.url import URL

      print(URL.create("sqlite", database="shop.db"))

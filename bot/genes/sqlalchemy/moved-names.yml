summary: Use SQLAlchemy's present names
reason: SQLAlchemy 1.4 and 2.0 removed these aliases and locations.
rules:
  - rename:
      sqlalchemy.Binary: sqlalchemy.LargeBinary
      sqlalchemy.engine.RowProxy: sqlalchemy.engine.Row
      sqlalchemy.engine.result.RowProxy: sqlalchemy.engine.Row
      sqlalchemy.ext.declarative.api: sqlalchemy.orm.decl_api
      sqlalchemy.orm.compile_mappers: sqlalchemy.orm.configure_mappers
      sqlalchemy.orm.eagerload: sqlalchemy.orm.joinedload
      sqlalchemy.orm.relation: sqlalchemy.orm.relationship
      sqlalchemy.types.Binary: sqlalchemy.types.LargeBinary
examples:
  - log: |
      ImportError: cannot import name 'relation' from 'sqlalchemy.orm'
    before: |
      from sqlalchemy.orm import relation

      print(relation("Address").argument)
    after: |
      from sqlalchemy.orm import relationship

      print(relationship("Address").argument)

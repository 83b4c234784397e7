summary: Set from_attributes on pydantic's models
reason: pydantic 2 renamed `orm_mode`.
signals:
  - You must set the config attribute `from_attributes=True`
rules:
  - text: (?m)^( +)orm_mode( *= *True)
    to: \1from_attributes\2
    files: ["*.py"]
examples:
  - log: |
      PydanticUserError: You must set the config attribute `from_attributes=True` to use from_orm
    before: |
      from types import SimpleNamespace

      from pydantic import BaseModel


      class User(BaseModel):
          name: str

          class Config:
              orm_mode = True


      print(User.from_orm(SimpleNamespace(name="Ada")).name)
    after: |
      from types import SimpleNamespace

      from pydantic import BaseModel


      class User(BaseModel):
          name: str

          class Config:
              from_attributes = True


      print(User.from_orm(SimpleNamespace(name="Ada")).name)

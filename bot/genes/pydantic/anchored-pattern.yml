summary: Pass pattern to pydantic's fields
reason: pydantic 2 renamed `regex`. It searches where version 1 matched at the start, so only a pattern with `^` changes.
signals:
  - "`regex` is removed"
  - constr\(\) got an unexpected keyword argument 'regex'
rules:
  - text: (\b(?:Field|constr)\([^()]*?\b)regex(=r?["']\^)
    to: \1pattern\2
    files: ["*.py"]
examples:
  - log: |
      PydanticUserError: `regex` is removed. use `pattern` instead
    before: |
      from pydantic import BaseModel, Field


      class Order(BaseModel):
          code: str = Field(..., regex=r"^[A-Z]+")


      print(Order(code="AB1").code)
    after: |
      from pydantic import BaseModel, Field


      class Order(BaseModel):
          code: str = Field(..., pattern=r"^[A-Z]+")


      print(Order(code="AB1").code)

summary: Import pydantic's version 1 interface
reason: pydantic 2 removed what this code uses, and ships version 1 as `pydantic.v1`, where it behaves as before.
signals:
  - "`pydantic[\\w.]*:\\w+` has been removed in V2"
  - "`(regex|const|unique_items)` is removed"
  - con(str|list)\(\) got an unexpected keyword argument '(regex|min_items|max_items)'
  - If you use `@root_validator` with pre=False
  - To define root models, use `pydantic\.RootModel`
  - The `field` and `config` parameters are not available in Pydantic V2
  - The `__modify_schema__` method is not supported in Pydantic v2
  - cannot import name '(ModelField|ModelMetaclass|Undefined|SHAPE_\w+)' from 'pydantic
rules:
  - text: (?m)^([ \t]*from pydantic)((?:\.[a-uw-z]\w*|\.validators|\.version)? import )
    to: \1.v1\2
    files: ["*.py"]
  - text: (?m)^([ \t]*)import pydantic([ \t]*\r?)$
    to: \1from pydantic import v1 as pydantic\2
    files: ["*.py"]
examples:
  - log: |
      TypeError: To define root models, use `pydantic.RootModel` rather than a field called '__root__'
    before: |
      from pydantic import BaseModel


      class Tags(BaseModel):
          __root__: list


      print(Tags.parse_obj(["a"]).__root__)
    after: |
      from pydantic.v1 import BaseModel


      class Tags(BaseModel):
          __root__: list


      print(Tags.parse_obj(["a"]).__root__)

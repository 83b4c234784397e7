summary: Import BaseSettings from pydantic.v1
reason: pydantic 2 moved `BaseSettings` to another package. It still ships the old one, which behaves as before.
signals:
  - "`BaseSettings` has been moved to the `pydantic-settings` package"
rules:
  - text: (?m)^([ \t]*from pydantic)((?:\.env_settings|\.fields|\.networks|\.types)? import )
    to: \1.v1\2
    files: ["*.py"]
    where: line
examples:
  - log: |
      PydanticImportError: `BaseSettings` has been moved to the `pydantic-settings` package.
    before: |
      from pydantic import BaseSettings


      class Settings(BaseSettings):
          shop_port: int = 80


      print(Settings().shop_port)
    after: |
      from pydantic.v1 import BaseSettings


      class Settings(BaseSettings):
          shop_port: int = 80


      print(Settings().shop_port)

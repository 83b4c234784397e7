summary: Use pytest's present names
reason: pytest removed or deprecated these aliases, and no longer brings the `py` library with its `py.test`.
signals:
  - module '?pytest'? has no attribute '?(collect|yield_fixture)
  - cannot import name 'yield_fixture' from 'pytest'
  - pytest\.yield_fixture is deprecated
  - module 'py' has no attribute 'test'
  - No module named '(py\.test|pytest\.collect)'
rules:
  - rename:
      py.test: pytest
      pytest.collect.Class: pytest.Class
      pytest.collect.Collector: pytest.Collector
      pytest.collect.File: pytest.File
      pytest.collect.Function: pytest.Function
      pytest.collect.Item: pytest.Item
      pytest.collect.Module: pytest.Module
      pytest.collect.Session: pytest.Session
      pytest.yield_fixture: pytest.fixture
examples:
  - log: |
      AttributeError: module pytest has no attribute collect
    before: |
      import pytest

      print(pytest.collect.File.__name__)
    after: |
      import pytest

      print(pytest.File.__name__)

summary: Pass reason to skip, fail and exit
reason: pytest 8 removed the argument's old name, `msg`.
rules:
  - argument: msg
    of: [pytest.exit, pytest.fail, pytest.skip]
    to: reason
examples:
  - log: |
      TypeError: fail() got an unexpected keyword argument 'msg'
    before: |
      import pytest

      try:
          pytest.fail(msg="not yet")
      except pytest.fail.Exception as failure:
          print(failure)
    after: |
      import pytest

      try:
          pytest.fail(reason="not yet")
      except pytest.fail.Exception as failure:
          print(failure)

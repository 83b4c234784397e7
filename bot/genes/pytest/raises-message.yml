summary: Stop passing message to pytest.raises
reason: pytest 5 removed the argument. It only worded the failure, and never checked the exception.
signals:
  - "Unexpected keyword arguments passed to pytest\\.raises: message"
rules:
  - argument: message
    of: [pytest.raises]
    to: ""
examples:
  - log: |
      TypeError: Unexpected keyword arguments passed to pytest.raises: message
    before: |
      import pytest

      with pytest.raises(KeyError, message="expected a KeyError"):
          {}["a"]
    after: |
      import pytest

      with pytest.raises(KeyError):
          {}["a"]

summary: Record warnings without pytest.warns(None)
reason: pytest 8 removed that form, which recorded warnings and required none.
signals:
  - exceptions must be derived from Warning, not <class 'NoneType'>
rules:
  - replace: pytest.warns(None)
    to: _recorded_warnings()
imports: [import pytest]
define:
  - |
    import contextlib
    import warnings


    @contextlib.contextmanager
    def _recorded_warnings():
        with warnings.catch_warnings(record=True) as recorded:
            warnings.simplefilter("always")
            yield recorded
examples:
  - log: |
      TypeError: exceptions must be derived from Warning, not <class 'NoneType'>
    before: |
      import warnings

      import pytest

      with pytest.warns(None) as recorded:
          warnings.warn("old", DeprecationWarning)
      print(len(recorded))
    after: |
      import contextlib
      import warnings


      @contextlib.contextmanager
      def _recorded_warnings():
          with warnings.catch_warnings(record=True) as recorded:
              warnings.simplefilter("always")
              yield recorded


      with _recorded_warnings() as recorded:
          warnings.warn("old", DeprecationWarning)
      print(len(recorded))

summary: Use pytest's present method names
reason: pytest 4 and 5 removed `get_marker` and `getfuncargvalue`.
signals:
  - object has no attribute '(get_marker|getfuncargvalue|funcargnames)'
rules:
  - attributes:
      funcargnames: fixturenames
      get_marker: get_closest_marker
      getfuncargvalue: getfixturevalue
    where: file
examples:
  - log: |
      AttributeError: 'FixtureRequest' object has no attribute 'getfuncargvalue'
    file: test_app.py
    before: |
      def test_fixture(request):
          folder = request.getfuncargvalue("tmpdir")
          assert folder.check()
    after: |
      def test_fixture(request):
          folder = request.getfixturevalue("tmpdir")
          assert folder.check()

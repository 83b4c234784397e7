summary: Rename setup and teardown to setup_method and teardown_method
reason: pytest 8 no longer calls the methods that it knew from nose.
signals:
  - "'Test\\w*' object has no attribute"
rules:
  - text: (?m)(\n[ \t]*\r?\n|:\r?\n|"""\r?\n)([ \t]+def )(setup|teardown)\(self\)
    to: \1\2\3_method(self)
    files: [test_*.py, "*_test.py"]
    where: file
examples:
  - log: |
      AttributeError: 'TestCart' object has no attribute 'items'
    file: test_app.py
    before: |
      class TestCart:
          def setup(self):
              self.items = []

          def test_empty(self):
              assert not self.items
    after: |
      class TestCart:
          def setup_method(self):
              self.items = []

          def test_empty(self):
              assert not self.items

summary: Accept the arguments that Django now passes
reason: Django 2.1 passes `renderer` to a widget's `render`, and 3.0 no longer passes `context` to `from_db_value`.
signals:
  - render\(\) got an unexpected keyword argument 'renderer'
  - "from_db_value\\(\\) missing 1 required positional argument: 'context'"
rules:
  - text: (def render\(self, name, value, attrs=None)\)
    to: \1, renderer=None)
    files: ["*.py"]
  - text: (def from_db_value\(self, value, expression, connection, context)\)
    to: \1=None)
    files: ["*.py"]
examples:
  - log: |
      TypeError: render() got an unexpected keyword argument 'renderer'
    before: |
      from django import forms


      class Stars(forms.Widget):
          def render(self, name, value, attrs=None):
              return "***"


      class Review(forms.Form):
          rating = forms.CharField(widget=Stars)


      print(Review()["rating"])
    after: |
      from django import forms


      class Stars(forms.Widget):
          def render(self, name, value, attrs=None, renderer=None):
              return "***"


      class Review(forms.Form):
          rating = forms.CharField(widget=Stars)


      print(Review()["rating"])

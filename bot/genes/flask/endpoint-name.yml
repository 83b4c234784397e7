summary: Take a view's endpoint from its name
reason: Flask has moved this private function twice. It returns the view's `__name__`.
signals:
  - (import name|attribute) '_endpoint_from_view_func'
  - No module named 'flask\.scaffold'
rules:
  - replace: flask.helpers._endpoint_from_view_func($view)
    to: $view.__name__
  - replace: flask.scaffold._endpoint_from_view_func($view)
    to: $view.__name__
imports: [import flask.helpers, import flask.scaffold]
examples:
  - log: |
      ImportError: cannot import name '_endpoint_from_view_func' from 'flask.helpers'
    before: |
      from flask.helpers import _endpoint_from_view_func

      print(_endpoint_from_view_func(print))
    after: |
      print(print.__name__)

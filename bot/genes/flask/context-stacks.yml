summary: Read Flask's contexts from their variables
reason: Flask 3.0 removed the stacks. The context variables that replace them hold the same objects.
signals:
  - (import name|attribute) '_(app|request)_ctx_stack'
rules:
  - replace: flask._app_ctx_stack.top
    to: flask.globals._cv_app.get(None)
  - replace: flask.globals._app_ctx_stack.top
    to: flask.globals._cv_app.get(None)
  - replace: flask._request_ctx_stack.top
    to: flask.globals._cv_request.get(None)
  - replace: flask.globals._request_ctx_stack.top
    to: flask.globals._cv_request.get(None)
imports: [import flask, from flask.globals import _cv_app, from flask.globals import _cv_request]
examples:
  - log: |
      ImportError: cannot import name '_app_ctx_stack' from 'flask'
    before: |
      from flask import Flask, _app_ctx_stack

      print(_app_ctx_stack.top)
      with Flask("shop").app_context():
          print(_app_ctx_stack.top.app.name)
    after: |
      from flask import Flask
      from flask.globals import _cv_app

      print(_cv_app.get(None))
      with Flask("shop").app_context():
          print(_cv_app.get(None).app.name)

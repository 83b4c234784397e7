summary: Load settings with from_file
reason: Flask 2.1 removed `Config.from_json`.
signals:
  - "'Config' object has no attribute 'from_json'"
rules:
  - replace: $config.from_json($path)
    to: $config.from_file($path, json.load)
  - replace: $config.from_json($path, silent=$silent)
    to: $config.from_file($path, json.load, silent=$silent)
imports: [import json]
examples:
  - log: |
      AttributeError: 'Config' object has no attribute 'from_json'
    before: |
      import flask

      app = flask.Flask("shop")
      print(app.config.from_json("missing.json", silent=True))
    after: |
      import flask
      import json

      app = flask.Flask("shop")
      print(app.config.from_file("missing.json", json.load, silent=True))

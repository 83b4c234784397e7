summary: Import Markup and escape from markupsafe
reason: Flask 3.0 and Jinja 3.1 removed their aliases.
rules:
  - rename:
      flask.Markup: markupsafe.Markup
      flask.escape: markupsafe.escape
examples:
  - log: |
      ImportError: cannot import name 'Markup' from 'flask'
    before: |
      from flask import Flask, Markup

      print(Flask("shop").name, Markup("<b>%s</b>") % "<")
    after: |
      from flask import Flask
      from markupsafe import Markup

      print(Flask("shop").name, Markup("<b>%s</b>") % "<")

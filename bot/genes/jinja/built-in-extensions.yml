summary: Stop loading the extensions that Jinja has built in
reason: Jinja 3.1 removed the empty `autoescape` and `with_` extensions.
signals:
  - module 'jinja2\.ext' has no attribute '(autoescape|with_|AutoEscapeExtension|WithExtension)'
rules:
  - text: (?m)^[ \t]*["']jinja2\.ext\.(?:autoescape|with_|AutoEscapeExtension|WithExtension)["'],?[ \t]*\r?\n
    to: ""
    files: ["*.py"]
  - text: '["'']jinja2\.ext\.(?:autoescape|with_|AutoEscapeExtension|WithExtension)["''], *'
    to: ""
    files: ["*.py"]
  - text: (?:, *)?["']jinja2\.ext\.(?:autoescape|with_|AutoEscapeExtension|WithExtension)["']\]
    to: "]"
    files: ["*.py"]
examples:
  - log: |
      AttributeError: module 'jinja2.ext' has no attribute 'with_'
    before: |
      from jinja2 import Environment

      environment = Environment(extensions=["jinja2.ext.with_", "jinja2.ext.do", "jinja2.ext.autoescape"])
      print(environment.from_string("{% with a = 1 %}{{ a }}{% endwith %}").render())
    after: |
      from jinja2 import Environment

      environment = Environment(extensions=["jinja2.ext.do"])
      print(environment.from_string("{% with a = 1 %}{{ a }}{% endwith %}").render())

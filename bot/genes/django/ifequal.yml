summary: Compare with the if tag
reason: Django 4.0 removed `ifequal` and `ifnotequal`.
signals:
  - "Invalid block tag.*: 'if(not)?equal'"
rules:
  - text: (\{% *if)equal +((?:"[^"]*"|'[^']*'|[^\s"'])+) +
    to: '\1 \2 == '
    files: ["*.html", "*.py", "*.txt", "*.xml"]
  - text: (\{% *if)notequal +((?:"[^"]*"|'[^']*'|[^\s"'])+) +
    to: '\1 \2 != '
    files: ["*.html", "*.py", "*.txt", "*.xml"]
  - text: (\{% *endif)(?:not)?equal\b
    to: \1
    files: ["*.html", "*.py", "*.txt", "*.xml"]
examples:
  - log: |
      TemplateSyntaxError: Invalid block tag on line 1: 'ifequal'. Did you forget to register or load this tag?
    before: |
      from django.template import Context, Template

      print(Template("{% ifequal a 1 %}one{% endifequal %}").render(Context({"a": 1})))
    after: |
      from django.template import Context, Template

      print(Template("{% if a == 1 %}one{% endif %}").render(Context({"a": 1})))

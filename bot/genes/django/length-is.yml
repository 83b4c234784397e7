summary: Compare lengths with the length filter
reason: Django 5.1 removed `length_is`.
signals:
  - "Invalid filter: 'length_is'"
rules:
  - text: (\{% *(?:el)?if [^%\n]*?)\|length_is:["']?(\d+)["']?
    to: \1|length == \2
    files: ["*.html", "*.py", "*.txt", "*.xml"]
examples:
  - log: |
      TemplateSyntaxError: Invalid filter: 'length_is'
    before: |
      from django.template import Context, Template

      print(Template("{% if a|length_is:'1' %}one{% endif %}").render(Context({"a": [1]})))
    after: |
      from django.template import Context, Template

      print(Template("{% if a|length == 1 %}one{% endif %}").render(Context({"a": [1]})))

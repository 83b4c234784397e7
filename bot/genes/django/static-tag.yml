summary: Use the static template library
reason: Django 3.0 removed `staticfiles` and `admin_static`, which stood for it.
signals:
  - "'(staticfiles|admin_static)' is not a registered tag library"
  - No module named 'django\.contrib\.(staticfiles\.templatetags|admin\.templatetags\.admin_static)
rules:
  - rename:
      django.contrib.admin.templatetags.admin_static.static: django.templatetags.static.static
      django.contrib.staticfiles.templatetags.staticfiles.static: django.templatetags.static.static
  - text: (\{% *load [\w ]*?)\b(?:staticfiles|admin_static)\b
    to: \1static
    files: ["*.html", "*.py", "*.txt", "*.xml"]
examples:
  - log: |
      TemplateSyntaxError: 'staticfiles' is not a registered tag library. Must be one of:
    before: |
      from django.template import Context, Template

      print(Template("{% load staticfiles %}{% static 'a.css' %}").render(Context()))
    after: |
      from django.template import Context, Template

      print(Template("{% load static %}{% static 'a.css' %}").render(Context()))

summary: Render templates with render
reason: Django 3.0 removed `render_to_response`, which rendered without a request.
rules:
  - replace: django.shortcuts.render_to_response($$$arguments)
    to: django.shortcuts.render(None, $$$arguments)
imports: [import django.shortcuts]
examples:
  - log: |
      ImportError: cannot import name 'render_to_response' from 'django.shortcuts'
    before: |
      from django.shortcuts import render_to_response

      print(render_to_response("page.html", {"name": "Ada"}).content)
    after: |
      from django.shortcuts import render

      print(render(None, "page.html", {"name": "Ada"}).content)

summary: Import from django.urls
reason: Django 2.0 removed `django.core.urlresolvers`.
rules:
  - rename:
      django.core.urlresolvers: django.urls
examples:
  - log: |
      ModuleNotFoundError: No module named 'django.core.urlresolvers'
    before: |
      from django.core.urlresolvers import get_script_prefix

      print(get_script_prefix())
    after: |
      from django.urls import get_script_prefix

      print(get_script_prefix())

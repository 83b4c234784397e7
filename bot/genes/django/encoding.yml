summary: Use force_str and smart_str
reason: Django 4.0 removed the aliases `force_text` and `smart_text`. The `unicode` ones were for Python 2.
rules:
  - rename:
      django.utils.encoding.force_text: django.utils.encoding.force_str
      django.utils.encoding.force_unicode: django.utils.encoding.force_str
      django.utils.encoding.smart_text: django.utils.encoding.smart_str
      django.utils.encoding.smart_unicode: django.utils.encoding.smart_str
examples:
  - log: |
      ImportError: cannot import name 'force_text' from 'django.utils.encoding'
    before: |
      from django.utils.encoding import force_text

      print(force_text(b"text"))
    after: |
      from django.utils.encoding import force_str

      print(force_str(b"text"))

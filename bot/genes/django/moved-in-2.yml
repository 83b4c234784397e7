summary: Import these names from where Django 2 keeps them
reason: Django 2.0 and 2.1 removed the old locations.
signals:
  - No module named 'django\.forms\.extras'
  - (import name|attribute) '(extras|StringOrigin|LoaderOrigin|TOKEN_[A-Z]+|setup_databases|string_concat)'
rules:
  - rename:
      django.forms.extras.SelectDateWidget: django.forms.SelectDateWidget
      django.forms.extras.widgets.SelectDateWidget: django.forms.SelectDateWidget
      django.template.StringOrigin: django.template.Origin
      django.template.base.StringOrigin: django.template.Origin
      django.template.base.TOKEN_BLOCK: django.template.base.TokenType.BLOCK
      django.template.base.TOKEN_COMMENT: django.template.base.TokenType.COMMENT
      django.template.base.TOKEN_TEXT: django.template.base.TokenType.TEXT
      django.template.base.TOKEN_VAR: django.template.base.TokenType.VAR
      django.template.loader.LoaderOrigin: django.template.Origin
      django.test.runner.setup_databases: django.test.utils.setup_databases
      django.utils.translation.string_concat: _string_concat
define:
  - |
    from django.utils.text import format_lazy


    def _string_concat(*parts):
        return format_lazy("{}" * len(parts), *parts)
examples:
  - log: |
      ImportError: cannot import name 'string_concat' from 'django.utils.translation'
    before: |
      from django.utils.translation import string_concat

      print(string_concat("a", "{b}"))
    after: |
      from django.utils.text import format_lazy


      def _string_concat(*parts):
          return format_lazy("{}" * len(parts), *parts)


      print(_string_concat("a", "{b}"))

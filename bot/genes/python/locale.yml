summary: Use locale.format_string and setlocale
reason: Python 3.12 removed `locale.format`, and 3.13 removed `locale.resetlocale`.
rules:
  - rename:
      locale.format: locale.format_string
  - replace: locale.resetlocale()
    to: locale.setlocale(locale.LC_ALL, "")
imports: [import locale]
examples:
  - log: |
      AttributeError: module 'locale' has no attribute 'format'
    before: |
      import locale

      print(locale.format("%.2f", 1234.5, grouping=True))
    after: |
      import locale

      print(locale.format_string("%.2f", 1234.5, grouping=True))

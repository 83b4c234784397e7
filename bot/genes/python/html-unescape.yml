summary: Use html.unescape
reason: Python 3.9 removed `HTMLParser.unescape`, which called it.
signals:
  - Parser' object has no attribute 'unescape'
rules:
  - replace: $parser.unescape($text)
    to: html.unescape($text)
    where: line
imports: [import html]
examples:
  - log: |
      AttributeError: 'HTMLParser' object has no attribute 'unescape'
    before: |
      from html.parser import HTMLParser

      parser = HTMLParser()
      print(parser.unescape("&lt;"))
    after: |
      import html
      from html.parser import HTMLParser

      parser = HTMLParser()
      print(html.unescape("&lt;"))

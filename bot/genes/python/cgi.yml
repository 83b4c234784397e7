summary: Replace cgi with the rest of the standard library
reason: Python 3.8 removed `cgi.escape` and `cgi.parse_qs`, and 3.13 removed the module.
signals:
  - No module named 'cgi'
  - cannot import name '(escape|parse_qsl?)' from 'cgi'
  - module 'cgi' has no attribute '(escape|parse_qsl?)'
rules:
  - replace: cgi.escape($text)
    to: html.escape($text, quote=False)
  - replace: cgi.escape($text, $$$rest)
    to: html.escape($text, $$$rest)
  - rename:
      cgi.parse_header: _parse_header
      cgi.parse_qs: urllib.parse.parse_qs
      cgi.parse_qsl: urllib.parse.parse_qsl
imports: [import cgi, import html]
define:
  - |
    import email.message


    def _parse_header(line):
        """Split a header such as Content-Type into its value and its parameters."""
        message = email.message.Message()
        message["content-type"] = line
        parameters = [pair for pair in message.get_params()[1:] if pair[0]]
        return line.partition(";")[0].strip(), dict(parameters)
examples:
  - log: |
      AttributeError: module 'cgi' has no attribute 'escape'
    before: |
      import cgi

      print(cgi.escape("<a href='b'>"), cgi.parse_qs("a=1"))
    after: |
      import html
      import urllib.parse

      print(html.escape("<a href='b'>", quote=False), urllib.parse.parse_qs("a=1"))
  - log: |
      ModuleNotFoundError: No module named 'cgi'
    before: |
      from cgi import parse_header

      print(parse_header('Text/HTML; Charset="utf-8"; q=0.5;'), parse_header("*"))
    after: |
      import email.message


      def _parse_header(line):
          """Split a header such as Content-Type into its value and its parameters."""
          message = email.message.Message()
          message["content-type"] = line
          parameters = [pair for pair in message.get_params()[1:] if pair[0]]
          return line.partition(";")[0].strip(), dict(parameters)


      print(_parse_header('Text/HTML; Charset="utf-8"; q=0.5;'), _parse_header("*"))

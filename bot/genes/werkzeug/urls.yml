summary: Handle addresses with urllib.parse
reason: Werkzeug 3.0 removed its own functions for them.
rules:
  - rename:
      werkzeug.url_decode: _url_decode
      werkzeug.url_encode: _url_encode
      werkzeug.url_quote: _url_quote
      werkzeug.url_quote_plus: urllib.parse.quote_plus
      werkzeug.url_unquote: urllib.parse.unquote
      werkzeug.url_unquote_plus: urllib.parse.unquote_plus
      werkzeug.urls.url_decode: _url_decode
      werkzeug.urls.url_encode: _url_encode
      werkzeug.urls.url_join: urllib.parse.urljoin
      werkzeug.urls.url_parse: urllib.parse.urlsplit
      werkzeug.urls.url_quote: _url_quote
      werkzeug.urls.url_quote_plus: urllib.parse.quote_plus
      werkzeug.urls.url_unparse: urllib.parse.urlunsplit
      werkzeug.urls.url_unquote: urllib.parse.unquote
      werkzeug.urls.url_unquote_plus: urllib.parse.unquote_plus
define:
  - |
    import urllib.parse

    import werkzeug.datastructures


    def _url_decode(query, charset="utf-8", include_empty=True, separator="&", cls=None):
        text = query.decode(charset, "replace") if isinstance(query, bytes) else query
        pairs = urllib.parse.parse_qsl(text, include_empty, encoding=charset, separator=separator)
        return (cls or werkzeug.datastructures.MultiDict)(pairs)
  - |
    import urllib.parse

    import werkzeug.datastructures


    def _url_encode(values, charset="utf-8", sort=False, key=None, separator="&"):
        pairs = [pair for pair in werkzeug.datastructures.iter_multi_items(values) if pair[1] is not None]
        query = urllib.parse.urlencode(sorted(pairs, key=key) if sort else pairs, encoding=charset)
        return query.replace("&", separator)
  - |
    import urllib.parse


    def _url_quote(string, charset="utf-8", errors="strict", safe="/:"):
        data = string if isinstance(string, bytes) else str(string).encode(charset, errors)
        return urllib.parse.quote(data, safe)
examples:
  - log: |
      ImportError: cannot import name 'url_decode' from 'werkzeug.urls'
    before: |
      from werkzeug.urls import url_decode, url_encode, url_parse, url_quote

      print(url_quote("a b:/c"), url_parse("//shop/a").netloc)
      print(url_encode(url_decode("b=1&b=2&a="), sort=True), url_encode({"a": None, "b": [1, 2]}))
    after: |
      import urllib.parse
      import werkzeug.datastructures
      from urllib.parse import urlsplit


      def _url_quote(string, charset="utf-8", errors="strict", safe="/:"):
          data = string if isinstance(string, bytes) else str(string).encode(charset, errors)
          return urllib.parse.quote(data, safe)


      def _url_encode(values, charset="utf-8", sort=False, key=None, separator="&"):
          pairs = [pair for pair in werkzeug.datastructures.iter_multi_items(values) if pair[1] is not None]
          query = urllib.parse.urlencode(sorted(pairs, key=key) if sort else pairs, encoding=charset)
          return query.replace("&", separator)


      def _url_decode(query, charset="utf-8", include_empty=True, separator="&", cls=None):
          text = query.decode(charset, "replace") if isinstance(query, bytes) else query
          pairs = urllib.parse.parse_qsl(text, include_empty, encoding=charset, separator=separator)
          return (cls or werkzeug.datastructures.MultiDict)(pairs)


      print(_url_quote("a b:/c"), urlsplit("//shop/a").netloc)
      print(_url_encode(_url_decode("b=1&b=2&a="), sort=True), _url_encode({"a": None, "b": [1, 2]}))

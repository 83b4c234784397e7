summary: Handle addresses with urllib.parse
reason: Werkzeug 3.0 removed its own functions for them.
rules:
  - replace: werkzeug.url_quote($text)
    to: urllib.parse.quote($text, safe="/:")
  - replace: werkzeug.urls.url_quote($text)
    to: urllib.parse.quote($text, safe="/:")
  - replace: werkzeug.url_quote($text, safe=$safe)
    to: urllib.parse.quote($text, safe=$safe)
  - replace: werkzeug.urls.url_quote($text, safe=$safe)
    to: urllib.parse.quote($text, safe=$safe)
  - replace: werkzeug.url_decode($query)
    to: _url_decode($query)
  - replace: werkzeug.urls.url_decode($query)
    to: _url_decode($query)
  - replace: werkzeug.url_encode($$$arguments)
    to: _url_encode($$$arguments)
  - replace: werkzeug.urls.url_encode($$$arguments)
    to: _url_encode($$$arguments)
  - rename:
      werkzeug.url_quote_plus: urllib.parse.quote_plus
      werkzeug.url_unquote: urllib.parse.unquote
      werkzeug.url_unquote_plus: urllib.parse.unquote_plus
      werkzeug.urls.url_join: urllib.parse.urljoin
      werkzeug.urls.url_parse: urllib.parse.urlsplit
      werkzeug.urls.url_quote_plus: urllib.parse.quote_plus
      werkzeug.urls.url_unparse: urllib.parse.urlunsplit
      werkzeug.urls.url_unquote: urllib.parse.unquote
      werkzeug.urls.url_unquote_plus: urllib.parse.unquote_plus
imports: [import urllib.parse, import werkzeug, import werkzeug.urls]
define:
  - |
    import urllib.parse

    import werkzeug.datastructures


    def _url_decode(query):
        text = query.decode() if isinstance(query, bytes) else query
        return werkzeug.datastructures.MultiDict(urllib.parse.parse_qsl(text, keep_blank_values=True))
  - |
    import urllib.parse

    import werkzeug.datastructures


    def _url_encode(values, sort=False, key=None):
        pairs = [pair for pair in werkzeug.datastructures.iter_multi_items(values) if pair[1] is not None]
        return urllib.parse.urlencode(sorted(pairs, key=key) if sort else pairs)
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


      def _url_encode(values, sort=False, key=None):
          pairs = [pair for pair in werkzeug.datastructures.iter_multi_items(values) if pair[1] is not None]
          return urllib.parse.urlencode(sorted(pairs, key=key) if sort else pairs)


      def _url_decode(query):
          text = query.decode() if isinstance(query, bytes) else query
          return werkzeug.datastructures.MultiDict(urllib.parse.parse_qsl(text, keep_blank_values=True))


      print(urllib.parse.quote("a b:/c", safe="/:"), urlsplit("//shop/a").netloc)
      print(_url_encode(_url_decode("b=1&b=2&a="), sort=True), _url_encode({"a": None, "b": [1, 2]}))

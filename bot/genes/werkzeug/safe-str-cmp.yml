summary: Compare secrets with hmac.compare_digest
reason: Werkzeug 2.1 removed `safe_str_cmp`. Text is encoded first, since `compare_digest` takes only ASCII strings.
rules:
  - rename:
      werkzeug.security.safe_str_cmp: _safe_str_cmp
define:
  - |
    import hmac


    def _safe_str_cmp(a, b):
        a, b = (each.encode("utf-8") if isinstance(each, str) else each for each in (a, b))
        return hmac.compare_digest(a, b)
examples:
  - log: |
      ImportError: cannot import name 'safe_str_cmp' from 'werkzeug.security'
    before: |
      from werkzeug.security import safe_str_cmp

      print(safe_str_cmp("cl\xe9", b"cl\xc3\xa9"), safe_str_cmp("a", "b"))
    after: |
      import hmac


      def _safe_str_cmp(a, b):
          a, b = (each.encode("utf-8") if isinstance(each, str) else each for each in (a, b))
          return hmac.compare_digest(a, b)


      print(_safe_str_cmp("cl\xe9", b"cl\xc3\xa9"), _safe_str_cmp("a", "b"))

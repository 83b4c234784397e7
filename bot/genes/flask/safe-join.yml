summary: Join paths with Werkzeug's safe_join
reason: Flask 2.1 removed its own. Werkzeug's returns None where Flask's answered 404, so that check stays.
rules:
  - rename:
      flask.helpers.safe_join: _safe_join
      flask.safe_join: _safe_join
define:
  - |
    import werkzeug.exceptions
    import werkzeug.utils


    def _safe_join(directory, *names):
        path = werkzeug.utils.safe_join(directory, *names)
        if path is None:
            raise werkzeug.exceptions.NotFound()
        return path
examples:
  - log: |
      ImportError: cannot import name 'safe_join' from 'flask'
    before: |
      from flask import safe_join

      print(safe_join("files", "a.txt"))
    after: |
      import werkzeug.exceptions
      import werkzeug.utils


      def _safe_join(directory, *names):
          path = werkzeug.utils.safe_join(directory, *names)
          if path is None:
              raise werkzeug.exceptions.NotFound()
          return path


      print(_safe_join("files", "a.txt"))

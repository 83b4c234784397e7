summary: Parse authorization headers with their classes
reason: Werkzeug 3.0 removed the functions that did.
rules:
  - replace: werkzeug.http.parse_authorization_header($value)
    to: werkzeug.datastructures.Authorization.from_header($value)
  - replace: werkzeug.http.parse_www_authenticate_header($value)
    to: werkzeug.datastructures.WWWAuthenticate.from_header($value)
imports:
  - from werkzeug.datastructures import Authorization
  - from werkzeug.datastructures import WWWAuthenticate
  - import werkzeug.http
examples:
  - log: |
      ImportError: cannot import name 'parse_authorization_header' from 'werkzeug.http'
    before: |
      from werkzeug.http import parse_authorization_header

      print(parse_authorization_header("Basic YTpi").username)
    after: |
      from werkzeug.datastructures import Authorization

      print(Authorization.from_header("Basic YTpi").username)

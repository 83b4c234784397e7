summary: Replace the names that Werkzeug 2.1 removed
reason: Each stood for another class of Werkzeug's, or for the standard library's function.
rules:
  - rename:
      werkzeug.BaseRequest: werkzeug.wrappers.Request
      werkzeug.BaseResponse: werkzeug.wrappers.Response
      werkzeug.http.cookie_date: werkzeug.http.http_date
      werkzeug.local.get_ident: threading.get_ident
      werkzeug.routing.BadRequest: werkzeug.exceptions.BadRequest
      werkzeug.routing.HTTPException: werkzeug.exceptions.HTTPException
      werkzeug.routing.MethodNotAllowed: werkzeug.exceptions.MethodNotAllowed
      werkzeug.routing.NotFound: werkzeug.exceptions.NotFound
      werkzeug.unescape: html.unescape
      werkzeug.utils.unescape: html.unescape
      werkzeug.wrappers.BaseRequest: werkzeug.wrappers.Request
      werkzeug.wrappers.BaseResponse: werkzeug.wrappers.Response
examples:
  - log: |
      ImportError: cannot import name 'BaseResponse' from 'werkzeug.wrappers'
    before: |
      from werkzeug.wrappers import BaseResponse

      print(BaseResponse("body").status)
    after: |
      from werkzeug.wrappers import Response

      print(Response("body").status)

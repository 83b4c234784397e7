summary: Stop passing strict to urllib3
reason: urllib3 2.0 removed the argument, which had no effect on Python 3.
rules:
  - argument: strict
    of:
      - urllib3.HTTPConnectionPool
      - urllib3.HTTPResponse
      - urllib3.HTTPSConnectionPool
      - urllib3.PoolManager
      - urllib3.connection.HTTPConnection
      - urllib3.connection.HTTPSConnection
      - urllib3.poolmanager.PoolManager
      - urllib3.response.HTTPResponse
    to: ""
examples:
  - log: |
      TypeError: HTTPResponse.__init__() got an unexpected keyword argument 'strict'
    before: |
      import urllib3

      print(urllib3.HTTPResponse(b"body", status=200, strict=True).status)
    after: |
      import urllib3

      print(urllib3.HTTPResponse(b"body", status=200).status)

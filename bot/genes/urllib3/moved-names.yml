summary: Stop importing from urllib3.packages
reason: urllib3 2.0 removed the package, with its copy of six.
signals:
  - No module named '(requests\.packages\.)?urllib3\.packages
rules:
  - rename:
      urllib3.packages.six.moves.http_client: http.client
      urllib3.packages.six.moves.queue: queue
      urllib3.packages.six.moves.urllib.parse: urllib.parse
      urllib3.packages.ssl_match_hostname: urllib3.util.ssl_match_hostname
examples:
  - log: |
      ModuleNotFoundError: No module named 'urllib3.packages'
    before: |
      from urllib3.packages.six.moves.http_client import responses

      print(responses[404])
    after: |
      from http.client import responses

      print(responses[404])

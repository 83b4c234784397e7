summary: Import the split functions from urllib.parse
reason: Since Python 3.8, `urllib.request` no longer passes them on.
rules:
  - rename:
      urllib.request.splitattr: urllib.parse.splitattr
      urllib.request.splithost: urllib.parse.splithost
      urllib.request.splitpasswd: urllib.parse.splitpasswd
      urllib.request.splitport: urllib.parse.splitport
      urllib.request.splitquery: urllib.parse.splitquery
      urllib.request.splittag: urllib.parse.splittag
      urllib.request.splittype: urllib.parse.splittype
      urllib.request.splituser: urllib.parse.splituser
      urllib.request.splitvalue: urllib.parse.splitvalue
examples:
  - log: |
      ImportError: cannot import name 'splittype' from 'urllib.request'
    before: |
      from urllib.request import splittype

      print(splittype("mailto:a"))
    after: |
      from urllib.parse import splittype

      print(splittype("mailto:a"))

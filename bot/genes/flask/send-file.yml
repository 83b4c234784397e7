summary: Use send_file's present argument names
reason: Flask 2.2 removed the old ones.
signals:
  - unexpected keyword argument '(attachment_filename|cache_timeout|add_etags)'
  - "send_from_directory\\(\\) missing 1 required positional argument: 'path'"
rules:
  - argument: attachment_filename
    of: [flask.send_file, flask.send_from_directory]
    to: download_name
  - argument: cache_timeout
    of: [flask.send_file, flask.send_from_directory]
    to: max_age
  - argument: add_etags
    of: [flask.send_file, flask.send_from_directory]
    to: etag
  - argument: filename
    of: [flask.send_from_directory]
    to: path
examples:
  - log: |
      TypeError: send_file() got an unexpected keyword argument 'attachment_filename'
    before: |
      import io

      import flask

      with flask.Flask("shop").test_request_context():
          response = flask.send_file(io.BytesIO(), as_attachment=True, attachment_filename="a.csv")
      print(response.headers["Content-Disposition"])
    after: |
      import io

      import flask

      with flask.Flask("shop").test_request_context():
          response = flask.send_file(io.BytesIO(), as_attachment=True, download_name="a.csv")
      print(response.headers["Content-Disposition"])

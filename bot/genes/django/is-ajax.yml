summary: Test the X-Requested-With header directly
reason: Django 4.0 removed `is_ajax`, which did the same.
signals:
  - Request' object has no attribute 'is_ajax'
rules:
  - replace: $request.is_ajax()
    to: $request.headers.get("x-requested-with") == "XMLHttpRequest"
    where: repository
examples:
  - log: |
      AttributeError: 'WSGIRequest' object has no attribute 'is_ajax'
    before: |
      from django.test import RequestFactory

      request = RequestFactory().get("/", HTTP_X_REQUESTED_WITH="XMLHttpRequest")
      print(not request.is_ajax())
    after: |
      from django.test import RequestFactory

      request = RequestFactory().get("/", HTTP_X_REQUESTED_WITH="XMLHttpRequest")
      print(not request.headers.get("x-requested-with") == "XMLHttpRequest")

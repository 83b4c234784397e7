summary: Read is_authenticated and is_anonymous as properties
reason: Since Django 2.0 they cannot be called.
signals:
  - "'bool' object is not callable"
rules:
  - replace: $user.is_anonymous()
    to: $user.is_anonymous
  - replace: $user.is_authenticated()
    to: $user.is_authenticated
examples:
  - log: |
      TypeError: 'bool' object is not callable
    before: |
      from django.contrib.auth.models import AnonymousUser

      user = AnonymousUser()
      print(bool(user.is_authenticated()))
    after: |
      from django.contrib.auth.models import AnonymousUser

      user = AnonymousUser()
      print(bool(user.is_authenticated))

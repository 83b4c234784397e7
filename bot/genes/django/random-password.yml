summary: Make random passwords with get_random_string
reason: Django 5.1 removed `make_random_password`, which called it with these characters.
signals:
  - Manager' object has no attribute 'make_random_password'
rules:
  - replace: $manager.make_random_password($$$arguments)
    to: _random_password($$$arguments)
    where: repository
define:
  - |
    from django.utils.crypto import get_random_string


    def _random_password(length=10, allowed_chars="abcdefghjkmnpqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ23456789"):
        return get_random_string(length, allowed_chars)
examples:
  - log: |
      AttributeError: 'UserManager' object has no attribute 'make_random_password'
    before: |
      from django.contrib.auth.models import User

      print(len(User.objects.make_random_password()), User.USERNAME_FIELD)
    after: |
      from django.contrib.auth.models import User
      from django.utils.crypto import get_random_string


      def _random_password(length=10, allowed_chars="abcdefghjkmnpqrstuvwxyzABCDEFGHJKLMNPQRSTUVWXYZ23456789"):
          return get_random_string(length, allowed_chars)


      print(len(_random_password()), User.USERNAME_FIELD)

summary: State the length that get_random_string used
reason: Django 4.0 made the argument required. Its default was 12.
signals:
  - "get_random_string\\(\\) missing 1 required positional argument: 'length'"
rules:
  - argument: length
    of: [django.utils.crypto.get_random_string]
    position: 1
    add: "12"
examples:
  - log: |
      TypeError: get_random_string() missing 1 required positional argument: 'length'
    before: |
      from django.utils.crypto import get_random_string

      print(len(get_random_string()))
    after: |
      from django.utils.crypto import get_random_string

      print(len(get_random_string(length=12)))

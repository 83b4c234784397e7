summary: Use datetime.timezone.utc
reason: Django 5.0 removed `django.utils.timezone.utc`, which was an alias.
rules:
  - rename:
      django.utils.timezone.utc: datetime.timezone.utc
examples:
  - log: |
      AttributeError: module 'django.utils.timezone' has no attribute 'utc'
    before: |
      import datetime

      from django.utils import timezone

      print(datetime.datetime(2020, 1, 1, tzinfo=timezone.utc))
    after: |
      import datetime

      print(datetime.datetime(2020, 1, 1, tzinfo=datetime.timezone.utc))
  - log: |
      AttributeError: module 'django.utils.timezone' has no attribute 'utc'
    before: |
      from datetime import datetime

      from django.utils import timezone

      print(timezone.is_aware(datetime(2020, 1, 1, tzinfo=timezone.utc)))
    after: |
      from datetime import datetime, timezone as datetime_timezone

      from django.utils import timezone

      print(timezone.is_aware(datetime(2020, 1, 1, tzinfo=datetime_timezone.utc)))

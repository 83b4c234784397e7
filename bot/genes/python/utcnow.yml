summary: Take the time in UTC from an aware datetime
reason: Python 3.12 deprecated `utcnow` and `utcfromtimestamp`. The result stays naive, so it compares as before.
signals:
  - datetime\.utc(now|fromtimestamp)\(\) is deprecated
rules:
  - replace: datetime.datetime.utcnow()
    to: datetime.datetime.now(datetime.timezone.utc).replace(tzinfo=None)
  - replace: datetime.datetime.utcfromtimestamp($seconds)
    to: datetime.datetime.fromtimestamp($seconds, datetime.timezone.utc).replace(tzinfo=None)
imports: [import datetime]
examples:
  - log: |
      DeprecationWarning: datetime.datetime.utcfromtimestamp() is deprecated and scheduled for removal in a future version.
    before: |
      import datetime
      import warnings

      warnings.simplefilter("error")
      print(datetime.datetime.utcfromtimestamp(86400))
    after: |
      import datetime
      import warnings

      warnings.simplefilter("error")
      print(datetime.datetime.fromtimestamp(86400, datetime.timezone.utc).replace(tzinfo=None))

summary: State the on_delete that relations had
reason: Django 2.0 made the argument required. Its default was `CASCADE`.
signals:
  - "missing 1 required positional argument: 'on_delete'"
rules:
  - argument: on_delete
    of: [django.db.models.ForeignKey, django.db.models.OneToOneField]
    position: 2
    add: django.db.models.CASCADE
imports: [from django.db import models]
examples:
  - log: |
      TypeError: __init__() missing 1 required positional argument: 'on_delete'
    before: |
      from django.db import models

      print(models.ForeignKey("shop.Order", null=True).remote_field.on_delete.__name__)
      print(models.ForeignKey("shop.Order", models.PROTECT).remote_field.on_delete.__name__)
    after: |
      from django.db import models

      print(models.ForeignKey("shop.Order", null=True, on_delete=models.CASCADE).remote_field.on_delete.__name__)
      print(models.ForeignKey("shop.Order", models.PROTECT).remote_field.on_delete.__name__)

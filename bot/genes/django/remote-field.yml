summary: Use a field's remote_field
reason: Django 2.0 removed `Field.rel`, `rel.to` and `_get_val_from_obj`.
signals:
  - (Field|ForeignKey|Rel)' object has no attribute '(rel|to|_get_val_from_obj)'
rules:
  - replace: $field.rel.to
    to: $field.remote_field.model
  - replace: $field.remote_field.to
    to: $field.remote_field.model
  - attributes:
      _get_val_from_obj: value_from_object
      rel: remote_field
examples:
  - log: |
      AttributeError: 'ForeignKey' object has no attribute 'rel'
    before: |
      from django.db import models

      field = models.ForeignKey("shop.Order", models.CASCADE)
      print(field.rel.to)
    after: |
      from django.db import models

      field = models.ForeignKey("shop.Order", models.CASCADE)
      print(field.remote_field.model)

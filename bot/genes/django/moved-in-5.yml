summary: Replace the names that Django 5 and 6 removed
reason: Each has moved, or was a thin wrapper.
rules:
  - rename:
      django.db.models.enums.ChoicesMeta: django.db.models.enums.ChoicesType
      django.forms.fields.CallableChoiceIterator: django.utils.choices.CallableChoiceIterator
  - replace: django.core.files.storage.get_storage_class()
    to: import_string(settings.STORAGES["default"]["BACKEND"])
  - replace: django.core.files.storage.get_storage_class($path)
    to: import_string($path or settings.STORAGES["default"]["BACKEND"])
  - replace: django.utils.itercompat.is_iterable($value)
    to: isinstance($value, Iterable)
imports:
  - from collections.abc import Iterable
  - from django.conf import settings
  - from django.utils.module_loading import import_string
  - import django.core.files.storage
  - import django.utils.itercompat
examples:
  - log: |
      ImportError: cannot import name 'get_storage_class' from 'django.core.files.storage'
    before: |
      from django.core.files.storage import get_storage_class

      print(get_storage_class().__name__)
    after: |
      from django.conf import settings
      from django.utils.module_loading import import_string

      print(import_string(settings.STORAGES["default"]["BACKEND"]).__name__)

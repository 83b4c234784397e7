summary: Import these names from where Django 3 keeps them
reason: Django 3.0 and 3.1 removed the old locations.
rules:
  - rename:
      django.contrib.admin.ACTION_CHECKBOX_NAME: django.contrib.admin.helpers.ACTION_CHECKBOX_NAME
      django.core.paginator.QuerySetPaginator: django.core.paginator.Paginator
      django.db.models.FieldDoesNotExist: django.core.exceptions.FieldDoesNotExist
      django.db.models.fields.FieldDoesNotExist: django.core.exceptions.FieldDoesNotExist
      django.db.models.query.EmptyResultSet: django.core.exceptions.EmptyResultSet
      django.db.models.sql.EmptyResultSet: django.core.exceptions.EmptyResultSet
      django.db.models.sql.datastructures.EmptyResultSet: django.core.exceptions.EmptyResultSet
      django.forms.forms.BoundField: django.forms.boundfield.BoundField
      django.forms.forms.pretty_name: django.forms.utils.pretty_name
      django.utils.decorators.classproperty: django.utils.functional.classproperty
  - replace: django.utils.timezone.FixedOffset($minutes)
    to: datetime.timezone(datetime.timedelta(minutes=$minutes))
  - replace: django.utils.timezone.FixedOffset($minutes, $name)
    to: datetime.timezone(datetime.timedelta(minutes=$minutes), $name)
imports: [import datetime, import django.utils.timezone]
examples:
  - log: |
      ImportError: cannot import name 'FieldDoesNotExist' from 'django.db.models.fields'
    before: |
      from django.db.models.fields import FieldDoesNotExist

      print(FieldDoesNotExist.__module__)
    after: |
      from django.core.exceptions import FieldDoesNotExist

      print(FieldDoesNotExist.__module__)

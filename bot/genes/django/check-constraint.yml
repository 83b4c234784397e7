summary: Pass condition to CheckConstraint
reason: Django 6.0 removed the argument's old name, `check`.
rules:
  - argument: check
    of: [django.db.models.CheckConstraint, django.db.models.constraints.CheckConstraint]
    to: condition
examples:
  - log: |
      TypeError: CheckConstraint.__init__() got an unexpected keyword argument 'check'
    before: |
      from django.db import models

      print(models.CheckConstraint(check=models.Q(age__gte=18), name="adult").name)
    after: |
      from django.db import models

      print(models.CheckConstraint(condition=models.Q(age__gte=18), name="adult").name)

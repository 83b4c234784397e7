summary: List the system checks that a command requires
reason: Since Django 4.1, `requires_system_checks` cannot be true or false.
signals:
  - requires_system_checks must be a list or tuple
rules:
  - text: (\brequires_system_checks *= *)True
    to: \1"__all__"
    files: ["*.py"]
  - text: (\brequires_system_checks *= *)False
    to: \1[]
    files: ["*.py"]
examples:
  - log: |
      TypeError: requires_system_checks must be a list or tuple.
    before: |
      from django.core.management import BaseCommand


      class Command(BaseCommand):
          requires_system_checks = False


      print(bool(Command().requires_system_checks))
    after: |
      from django.core.management import BaseCommand


      class Command(BaseCommand):
          requires_system_checks = []


      print(bool(Command().requires_system_checks))

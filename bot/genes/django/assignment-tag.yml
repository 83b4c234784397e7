summary: Register template tags with simple_tag
reason: Django 2.0 removed `assignment_tag`, which was an alias.
signals:
  - "'Library' object has no attribute 'assignment_tag'"
rules:
  - attributes:
      assignment_tag: simple_tag
    where: repository
examples:
  - log: |
      AttributeError: 'Library' object has no attribute 'assignment_tag'
    before: |
      from django import template

      register = template.Library()


      @register.assignment_tag
      def answer():
          return 42


      print(list(register.tags))
    after: |
      from django import template

      register = template.Library()


      @register.simple_tag
      def answer():
          return 42


      print(list(register.tags))

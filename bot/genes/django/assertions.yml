summary: Call Django's assertions by their present names
reason: Django 5.1 removed the old spellings.
signals:
  - has no attribute 'assert(QuerysetEqual|FormsetError)'
rules:
  - attributes:
      assertFormsetError: assertFormSetError
      assertQuerysetEqual: assertQuerySetEqual
    of: [self]
    where: repository
examples:
  - log: |
      AttributeError: 'Orders' object has no attribute 'assertQuerysetEqual'
    before: |
      from django.test import TransactionTestCase


      class Orders(TransactionTestCase):
          def check(self):
              self.assertQuerysetEqual([], [])


      Orders("check").check()
    after: |
      from django.test import TransactionTestCase


      class Orders(TransactionTestCase):
          def check(self):
              self.assertQuerySetEqual([], [])


      Orders("check").check()

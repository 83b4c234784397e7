summary: Remove Django's helpers for Python 2
reason: Django 3.0 removed them. On Python 3 they did nothing, or were the standard library's.
rules:
  - decorator: django.utils.encoding.python_2_unicode_compatible
    to: ""
  - rename:
      django.utils._os.abspathu: os.path.abspath
      django.utils.decorators.ContextDecorator: contextlib.ContextDecorator
      django.utils.functional.curry: _curry
      django.utils.lru_cache: functools
  - replace: django.utils._os.npath($path)
    to: $path
  - replace: django.utils._os.upath($path)
    to: $path
  - replace: django.utils.decorators.available_attrs($function)
    to: functools.WRAPPER_ASSIGNMENTS
imports: [import django.utils._os, import django.utils.decorators, import functools]
define:
  - |
    def _curry(function, *first, **defaults):
        """Like functools.partial, but the result also works as a method."""
        return lambda *rest, **named: function(*first, *rest, **{**defaults, **named})
examples:
  - log: |
      ImportError: cannot import name 'python_2_unicode_compatible' from 'django.utils.encoding'
    before: |
      from django.utils.encoding import python_2_unicode_compatible


      @python_2_unicode_compatible
      class Tag:
          def __str__(self):
              return "tag"


      print(Tag())
    after: |
      class Tag:
          def __str__(self):
              return "tag"


      print(Tag())
  - log: |
      ImportError: cannot import name 'available_attrs' from 'django.utils.decorators'
    before: |
      from django.utils.decorators import available_attrs
      from django.utils.functional import curry

      print(curry(int, base=2)("11"), available_attrs(len)[0])
    after: |
      import functools


      def _curry(function, *first, **defaults):
          """Like functools.partial, but the result also works as a method."""
          return lambda *rest, **named: function(*first, *rest, **{**defaults, **named})


      print(_curry(int, base=2)("11"), functools.WRAPPER_ASSIGNMENTS[0])

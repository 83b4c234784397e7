summary: Replace inspect.getargspec with getfullargspec
reason: Python 3.11 removed `getargspec`. Its successor has more fields, and calls `keywords` `varkw`.
rules:
  - replace: inspect.getargspec($function).args
    to: inspect.getfullargspec($function).args
  - replace: inspect.getargspec($function).varargs
    to: inspect.getfullargspec($function).varargs
  - replace: inspect.getargspec($function).defaults
    to: inspect.getfullargspec($function).defaults
  - replace: inspect.getargspec($function).keywords
    to: inspect.getfullargspec($function).varkw
  - replace: inspect.getargspec($function)[0]
    to: inspect.getfullargspec($function)[0]
  - rename:
      inspect.getargspec: _getargspec
imports: [import inspect]
define:
  - |
    import collections
    import inspect


    def _getargspec(function):
        ArgSpec = collections.namedtuple("ArgSpec", "args varargs keywords defaults")
        return ArgSpec(*inspect.getfullargspec(function)[:4])
examples:
  - log: |
      AttributeError: module 'inspect' has no attribute 'getargspec'
    before: |
      import inspect

      print(inspect.getargspec(lambda a, **rest: a).keywords)
    after: |
      import collections
      import inspect


      def _getargspec(function):
          ArgSpec = collections.namedtuple("ArgSpec", "args varargs keywords defaults")
          return ArgSpec(*inspect.getfullargspec(function)[:4])


      print(_getargspec(lambda a, **rest: a).keywords)
  - log: |
      ImportError: cannot import name 'getargspec' from 'inspect'
    before: |
      from inspect import getargspec

      names, star, keywords, defaults = getargspec(lambda a, b=1: a)
      print(names, star, keywords, defaults)
    after: |
      import collections
      import inspect


      def _getargspec(function):
          ArgSpec = collections.namedtuple("ArgSpec", "args varargs keywords defaults")
          return ArgSpec(*inspect.getfullargspec(function)[:4])


      names, star, keywords, defaults = _getargspec(lambda a, b=1: a)
      print(names, star, keywords, defaults)

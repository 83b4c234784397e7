summary: Replace django.utils.six with Python 3's own names
reason: Django 3.0 removed its copy of six, and runs only on Python 3.
signals:
  - cannot import name 'six' from 'django\.utils'
  - No module named 'django\.utils\.six'
rules:
  - replace: django.utils.six.PY2
    to: "False"
  - replace: django.utils.six.PY3
    to: "True"
  - decorator: django.utils.six.python_2_unicode_compatible
    to: ""
  - rename:
      django.utils.six.BytesIO: io.BytesIO
      django.utils.six.MAXSIZE: sys.maxsize
      django.utils.six.StringIO: io.StringIO
      django.utils.six.add_metaclass: _add_metaclass
      django.utils.six.binary_type: bytes
      django.utils.six.callable: callable
      django.utils.six.memoryview: memoryview
      django.utils.six.moves.StringIO: io.StringIO
      django.utils.six.moves.cPickle: pickle
      django.utils.six.moves.cStringIO: io.StringIO
      django.utils.six.moves.configparser: configparser
      django.utils.six.moves.filter: filter
      django.utils.six.moves.html_parser: html.parser
      django.utils.six.moves.http_client: http.client
      django.utils.six.moves.http_cookies: http.cookies
      django.utils.six.moves.input: input
      django.utils.six.moves.map: map
      django.utils.six.moves.queue: queue
      django.utils.six.moves.range: range
      django.utils.six.moves.reduce: functools.reduce
      django.utils.six.moves.reload_module: importlib.reload
      django.utils.six.moves.socketserver: socketserver
      django.utils.six.moves.urllib.error: urllib.error
      django.utils.six.moves.urllib.parse: urllib.parse
      django.utils.six.moves.urllib.request: urllib.request
      django.utils.six.moves.urllib_parse: urllib.parse
      django.utils.six.moves.xrange: range
      django.utils.six.moves.zip: zip
      django.utils.six.moves.zip_longest: itertools.zip_longest
      django.utils.six.next: next
      django.utils.six.print_: print
      django.utils.six.text_type: str
      django.utils.six.unichr: chr
      django.utils.six.wraps: functools.wraps
  - replace: isinstance($value, django.utils.six.string_types)
    to: isinstance($value, str)
  - replace: isinstance($value, django.utils.six.integer_types)
    to: isinstance($value, int)
  - replace: django.utils.six.string_types
    to: (str,)
  - replace: django.utils.six.integer_types
    to: (int,)
  - replace: django.utils.six.class_types
    to: (type,)
  - replace: django.utils.six.u($text)
    to: $text
  - replace: django.utils.six.b($text)
    to: bytes($text, "latin-1")
  - replace: django.utils.six.iterlists($mapping)
    to: iter($mapping.lists())
  - replace: django.utils.six.raise_from($error, $cause)
    to: raise $error from $cause
  - replace: django.utils.six.reraise($type, $error, $traceback)
    to: raise ($error or $type()).with_traceback($traceback)
  - replace: django.utils.six.assertCountEqual($case, $$$arguments)
    to: $case.assertCountEqual($$$arguments)
  - replace: django.utils.six.assertRaisesRegex($case, $$$arguments)
    to: $case.assertRaisesRegex($$$arguments)
  - replace: django.utils.six.assertRegex($case, $$$arguments)
    to: $case.assertRegex($$$arguments)
  - replace: django.utils.six.iteritems($mapping)
    to: iter($mapping.items())
  - replace: django.utils.six.iterkeys($mapping)
    to: iter($mapping.keys())
  - replace: django.utils.six.itervalues($mapping)
    to: iter($mapping.values())
  - replace: django.utils.six.with_metaclass($meta)
    to: metaclass=$meta
  - replace: django.utils.six.with_metaclass($meta, $$$bases)
    to: $$$bases, metaclass=$meta
imports: [import django.utils.six]
define:
  - |
    def _add_metaclass(metaclass):
        def rebuild(cls):
            implied = ("__dict__", "__weakref__", *vars(cls).get("__slots__", ()))
            body = {name: value for name, value in vars(cls).items() if name not in implied}
            return metaclass(cls.__name__, cls.__bases__, dict(body, __qualname__=cls.__qualname__))

        return rebuild
examples:
  - log: |
      ImportError: cannot import name 'six' from 'django.utils'
    before: |
      from abc import ABCMeta

      from django.utils import six


      @six.add_metaclass(ABCMeta)
      class Table:
          name = six.b("a")


      print(type(Table), Table().name)
    after: |
      from abc import ABCMeta


      def _add_metaclass(metaclass):
          def rebuild(cls):
              implied = ("__dict__", "__weakref__", *vars(cls).get("__slots__", ()))
              body = {name: value for name, value in vars(cls).items() if name not in implied}
              return metaclass(cls.__name__, cls.__bases__, dict(body, __qualname__=cls.__qualname__))

          return rebuild


      @_add_metaclass(ABCMeta)
      class Table:
          name = bytes("a", "latin-1")


      print(type(Table), Table().name)
  - log: |
      ImportError: cannot import name 'six' from 'django.utils'
    before: |
      from django.utils import six

      print(isinstance("a", six.string_types), six.text_type(1), list(six.iteritems({1: 2})))
    after: |
      print(isinstance("a", str), str(1), list(iter({1: 2}.items())))
  - log: |
      ModuleNotFoundError: No module named 'django.utils.six'
    before: |
      from abc import ABCMeta

      from django.utils.six import with_metaclass
      from django.utils.six.moves.urllib.parse import quote


      class Table(with_metaclass(ABCMeta, dict)):
          pass


      print(type(Table), quote("a b"))
    after: |
      from abc import ABCMeta

      from urllib.parse import quote


      class Table(dict, metaclass=ABCMeta):
          pass


      print(type(Table), quote("a b"))

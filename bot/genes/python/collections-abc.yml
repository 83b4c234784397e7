summary: Import the abstract base classes from collections.abc
reason: Python 3.10 removed their aliases from `collections`.
rules:
  - rename:
      collections.AsyncGenerator: collections.abc.AsyncGenerator
      collections.AsyncIterable: collections.abc.AsyncIterable
      collections.AsyncIterator: collections.abc.AsyncIterator
      collections.Awaitable: collections.abc.Awaitable
      collections.ByteString: collections.abc.ByteString
      collections.Callable: collections.abc.Callable
      collections.Collection: collections.abc.Collection
      collections.Container: collections.abc.Container
      collections.Coroutine: collections.abc.Coroutine
      collections.Generator: collections.abc.Generator
      collections.Hashable: collections.abc.Hashable
      collections.ItemsView: collections.abc.ItemsView
      collections.Iterable: collections.abc.Iterable
      collections.Iterator: collections.abc.Iterator
      collections.KeysView: collections.abc.KeysView
      collections.Mapping: collections.abc.Mapping
      collections.MappingView: collections.abc.MappingView
      collections.MutableMapping: collections.abc.MutableMapping
      collections.MutableSequence: collections.abc.MutableSequence
      collections.MutableSet: collections.abc.MutableSet
      collections.Reversible: collections.abc.Reversible
      collections.Sequence: collections.abc.Sequence
      collections.Set: collections.abc.Set
      collections.Sized: collections.abc.Sized
      collections.ValuesView: collections.abc.ValuesView
examples:
  - log: |
      ImportError: cannot import name 'Mapping' from 'collections'
    before: |
      from collections import Mapping, OrderedDict

      print(isinstance(OrderedDict(), Mapping))
    after: |
      from collections import OrderedDict
      from collections.abc import Mapping

      print(isinstance(OrderedDict(), Mapping))
  - log: |
      AttributeError: module 'collections' has no attribute 'Callable'
    before: |
      import collections

      print(isinstance(len, collections.Callable), collections.Counter("aa"))
    after: |
      import collections
      import collections.abc

      print(isinstance(len, collections.abc.Callable), collections.Counter("aa"))

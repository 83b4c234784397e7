summary: Write coroutines with async def
reason: Python 3.11 removed `asyncio.coroutine`.
rules:
  - decorator: asyncio.coroutine
    to: async def
  - decorator: asyncio.coroutines.coroutine
    to: async def
  - rename:
      asyncio.coroutine: _coroutine
      asyncio.coroutines.coroutine: _coroutine
define:
  - |
    import functools
    import inspect
    import types


    def _coroutine(function):
        """Make any function a coroutine function. What it returns is awaited, if it can be."""
        if inspect.iscoroutinefunction(function):
            return function
        call = types.coroutine(function)

        @functools.wraps(function)
        async def run(*args, **kwargs):
            result = call(*args, **kwargs)
            return await result if inspect.isawaitable(result) else result

        return run
examples:
  - log: |
      AttributeError: module 'asyncio' has no attribute 'coroutine'
    before: |
      import asyncio


      @asyncio.coroutine
      def later(value):
          return asyncio.sleep(0, value)


      print(asyncio.run(later(1)), asyncio.run(asyncio.coroutine(abs)(-2)))
    after: |
      import asyncio
      import functools
      import inspect
      import types


      def _coroutine(function):
          """Make any function a coroutine function. What it returns is awaited, if it can be."""
          if inspect.iscoroutinefunction(function):
              return function
          call = types.coroutine(function)

          @functools.wraps(function)
          async def run(*args, **kwargs):
              result = call(*args, **kwargs)
              return await result if inspect.isawaitable(result) else result

          return run


      @_coroutine
      def later(value):
          return asyncio.sleep(0, value)


      print(asyncio.run(later(1)), asyncio.run(_coroutine(abs)(-2)))
  - log: |
      AttributeError: module 'asyncio' has no attribute 'coroutine'
    before: |
      import asyncio


      @asyncio.coroutine
      def double(number):
          result = yield from asyncio.sleep(0, number)
          return 2 * result


      print(asyncio.run(double(2)))
    after: |
      import asyncio


      async def double(number):
          result = await asyncio.sleep(0, number)
          return 2 * result


      print(asyncio.run(double(2)))

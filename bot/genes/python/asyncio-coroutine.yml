summary: Write coroutines with async def
reason: Python 3.11 removed `asyncio.coroutine`.
rules:
  - decorator: asyncio.coroutine
    to: async def
  - decorator: asyncio.coroutines.coroutine
    to: async def
examples:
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

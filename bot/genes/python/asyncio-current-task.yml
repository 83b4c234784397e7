summary: Call asyncio.current_task
reason: Python 3.9 removed `Task.current_task`.
rules:
  - rename:
      asyncio.Task.current_task: asyncio.current_task
examples:
  - log: |
      AttributeError: type object '_asyncio.Task' has no attribute 'current_task'
    before: |
      import asyncio


      async def main():
          print(asyncio.Task.current_task().done())


      asyncio.run(main())
    after: |
      import asyncio


      async def main():
          print(asyncio.current_task().done())


      asyncio.run(main())

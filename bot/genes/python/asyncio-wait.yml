summary: Give asyncio.wait tasks
reason: Since Python 3.11 it no longer makes tasks of coroutines.
signals:
  - Passing coroutines is forbidden, use tasks explicitly
rules:
  - replace: asyncio.wait($work)
    to: asyncio.wait(set(map(asyncio.ensure_future, $work)))
    where: file
  - replace: asyncio.wait($work, $$$options)
    to: asyncio.wait(set(map(asyncio.ensure_future, $work)), $$$options)
    where: file
imports: [import asyncio]
examples:
  - log: |
      TypeError: Passing coroutines is forbidden, use tasks explicitly.
    before: |
      import asyncio


      async def main():
          done, pending = await asyncio.wait([asyncio.sleep(0)], timeout=1)
          print(len(done), len(pending))


      asyncio.run(main())
    after: |
      import asyncio


      async def main():
          done, pending = await asyncio.wait(set(map(asyncio.ensure_future, [asyncio.sleep(0)])), timeout=1)
          print(len(done), len(pending))


      asyncio.run(main())

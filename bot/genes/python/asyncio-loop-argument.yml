summary: Stop passing loop to asyncio
reason: Python 3.10 removed the argument. These functions and classes use the running loop.
signals:
  - unexpected keyword argument 'loop'
  - the \*loop\* parameter was removed
rules:
  - argument: loop
    of:
      - asyncio.BoundedSemaphore
      - asyncio.Condition
      - asyncio.Event
      - asyncio.LifoQueue
      - asyncio.Lock
      - asyncio.PriorityQueue
      - asyncio.Queue
      - asyncio.Semaphore
      - asyncio.as_completed
      - asyncio.create_subprocess_exec
      - asyncio.create_subprocess_shell
      - asyncio.gather
      - asyncio.open_connection
      - asyncio.open_unix_connection
      - asyncio.shield
      - asyncio.sleep
      - asyncio.start_server
      - asyncio.start_unix_server
      - asyncio.wait
      - asyncio.wait_for
    to: ""
examples:
  - log: |
      TypeError: Lock.__init__() got an unexpected keyword argument 'loop'
    before: |
      import asyncio


      async def main():
          loop = asyncio.get_running_loop()
          async with asyncio.Lock(loop=loop):
              print(await asyncio.sleep(0, "done", loop=loop))


      asyncio.run(main())
    after: |
      import asyncio


      async def main():
          loop = asyncio.get_running_loop()
          async with asyncio.Lock():
              print(await asyncio.sleep(0, "done"))


      asyncio.run(main())

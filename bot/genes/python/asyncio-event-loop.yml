summary: Make an event loop when there is none
reason: Since Python 3.14, `asyncio.get_event_loop` no longer makes one.
signals:
  - There is no current event loop in thread 'MainThread'
rules:
  - replace: asyncio.get_event_loop()
    to: _event_loop()
    where: file
imports: [import asyncio]
define:
  - |
    import asyncio


    def _event_loop():
        try:
            return asyncio.get_event_loop()
        except RuntimeError:
            loop = asyncio.new_event_loop()
            asyncio.set_event_loop(loop)
            return loop
examples:
  - log: |
      RuntimeError: There is no current event loop in thread 'MainThread'.
    before: |
      import asyncio

      print(asyncio.get_event_loop().run_until_complete(asyncio.sleep(0, "done")))
    after: |
      import asyncio


      def _event_loop():
          try:
              return asyncio.get_event_loop()
          except RuntimeError:
              loop = asyncio.new_event_loop()
              asyncio.set_event_loop(loop)
              return loop


      print(_event_loop().run_until_complete(asyncio.sleep(0, "done")))

summary: Take asyncio's exceptions from asyncio itself
reason: Python 3.8 moved them out of `asyncio.futures` and `asyncio.streams`.
rules:
  - rename:
      asyncio.futures.CancelledError: asyncio.CancelledError
      asyncio.futures.InvalidStateError: asyncio.InvalidStateError
      asyncio.futures.TimeoutError: asyncio.TimeoutError
      asyncio.streams.IncompleteReadError: asyncio.IncompleteReadError
      asyncio.streams.LimitOverrunError: asyncio.LimitOverrunError
examples:
  - log: |
      ImportError: cannot import name 'InvalidStateError' from 'asyncio.futures'
    before: |
      from asyncio.futures import InvalidStateError

      print(InvalidStateError("not done"))
    after: |
      from asyncio import InvalidStateError

      print(InvalidStateError("not done"))

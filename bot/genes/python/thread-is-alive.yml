summary: Call Thread.is_alive
reason: Python 3.9 removed `isAlive`.
signals:
  - object has no attribute 'isAlive'
rules:
  - attributes:
      isAlive: is_alive
    where: repository
examples:
  - log: |
      AttributeError: 'Thread' object has no attribute 'isAlive'
    before: |
      import threading

      print(threading.Thread().isAlive())
    after: |
      import threading

      print(threading.Thread().is_alive())

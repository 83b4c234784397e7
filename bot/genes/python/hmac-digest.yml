summary: Name the digest that hmac.new used
reason: Since Python 3.8, `hmac.new` no longer defaults to MD5.
signals:
  - Missing required (parameter|argument) 'digestmod'
rules:
  - replace: hmac.new($key)
    to: hmac.new($key, digestmod="md5")
  - replace: hmac.new($key, $message)
    to: hmac.new($key, $message, digestmod="md5")
imports: [import hmac]
examples:
  - log: |
      TypeError: Missing required parameter 'digestmod'.
    before: |
      import hmac

      print(hmac.new(b"key", b"text").hexdigest())
    after: |
      import hmac

      print(hmac.new(b"key", b"text", digestmod="md5").hexdigest())

summary: Use the names that Retry has in urllib3 2
reason: urllib3 2.0 removed the old ones.
signals:
  - unexpected keyword argument 'method_whitelist'
  - has no attribute '(method_whitelist|DEFAULT_METHOD_WHITELIST|DEFAULT_REDIRECT_HEADERS_BLACKLIST|BACKOFF_MAX)'
rules:
  - argument: method_whitelist
    of:
      - requests.adapters.Retry
      - requests.packages.urllib3.Retry
      - requests.packages.urllib3.util.Retry
      - requests.packages.urllib3.util.retry.Retry
      - urllib3.Retry
      - urllib3.util.Retry
      - urllib3.util.retry.Retry
    to: allowed_methods
  - text: (["']?)\bmethod_whitelist\b
    to: \1allowed_methods
    files: ["*.py"]
    where: line
  - attributes:
      BACKOFF_MAX: DEFAULT_BACKOFF_MAX
  - attributes:
      DEFAULT_METHOD_WHITELIST: DEFAULT_ALLOWED_METHODS
      DEFAULT_REDIRECT_HEADERS_BLACKLIST: DEFAULT_REMOVE_HEADERS_ON_REDIRECT
    where: repository
examples:
  - log: |
      TypeError: Retry.__init__() got an unexpected keyword argument 'method_whitelist'
    before: |
      from urllib3.util.retry import Retry

      print(Retry(method_whitelist=["POST"], status_forcelist=[503]).is_retry("POST", 503))
    after: |
      from urllib3.util.retry import Retry

      print(Retry(allowed_methods=["POST"], status_forcelist=[503]).is_retry("POST", 503))

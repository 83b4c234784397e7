summary: Import middleware from werkzeug.middleware
reason: Werkzeug 1.0 removed `werkzeug.contrib`. These classes had moved in 0.15.
signals:
  - No module named 'werkzeug\.contrib'
rules:
  - rename:
      werkzeug.contrib.fixers.ProxyFix: werkzeug.middleware.proxy_fix.ProxyFix
      werkzeug.contrib.lint.LintMiddleware: werkzeug.middleware.lint.LintMiddleware
      werkzeug.contrib.profiler.ProfilerMiddleware: werkzeug.middleware.profiler.ProfilerMiddleware
examples:
  - log: |
      ModuleNotFoundError: No module named 'werkzeug.contrib'
    before: |
      from werkzeug.contrib.fixers import ProxyFix

      proxy = ProxyFix(print)
      print(proxy.x_for, proxy.x_proto, proxy.x_host)
    after: |
      from werkzeug.middleware.proxy_fix import ProxyFix

      proxy = ProxyFix(print)
      print(proxy.x_for, proxy.x_proto, proxy.x_host)

summary: Stop passing codeset to gettext
reason: Python 3.11 removed the argument, which only `lgettext` used.
rules:
  - argument: codeset
    of: [gettext.install, gettext.translation]
    to: ""
examples:
  - log: |
      TypeError: translation() got an unexpected keyword argument 'codeset'
    before: |
      import gettext

      print(gettext.translation("app", fallback=True, codeset="utf-8").gettext("Hello"))
    after: |
      import gettext

      print(gettext.translation("app", fallback=True).gettext("Hello"))

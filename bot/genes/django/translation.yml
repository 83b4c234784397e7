summary: Use gettext in place of ugettext
reason: Django 4.0 removed the `u` aliases.
rules:
  - rename:
      django.utils.translation.ugettext: django.utils.translation.gettext
      django.utils.translation.ugettext_lazy: django.utils.translation.gettext_lazy
      django.utils.translation.ugettext_noop: django.utils.translation.gettext_noop
      django.utils.translation.ungettext: django.utils.translation.ngettext
      django.utils.translation.ungettext_lazy: django.utils.translation.ngettext_lazy
examples:
  - log: |
      ImportError: cannot import name 'ugettext_lazy' from 'django.utils.translation'
    before: |
      from django.utils.translation import ugettext_lazy as _

      print(_("Hello"))
    after: |
      from django.utils.translation import gettext_lazy as _

      print(_("Hello"))

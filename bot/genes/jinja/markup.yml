summary: Import Markup and escape from markupsafe
reason: Jinja 3.1 removed its aliases, and MarkupSafe 2.1 removed `soft_unicode`.
rules:
  - rename:
      jinja2.Markup: markupsafe.Markup
      jinja2.escape: markupsafe.escape
      jinja2.utils.Markup: markupsafe.Markup
      jinja2.utils.escape: markupsafe.escape
      jinja2.utils.soft_unicode: markupsafe.soft_str
      jinja2.utils.unicode_urlencode: jinja2.utils.url_quote
      markupsafe.soft_unicode: markupsafe.soft_str
examples:
  - log: |
      AttributeError: module 'jinja2' has no attribute 'escape'
    before: |
      import jinja2

      print(jinja2.escape("<"), jinja2.Template("{{ 1 }}").render())
    after: |
      import jinja2
      import markupsafe

      print(markupsafe.escape("<"), jinja2.Template("{{ 1 }}").render())

summary: Replace the aliases that Django 4 removed from its utilities
reason: Each stood for a function of the standard library, or for one with a new name.
rules:
  - rename:
      django.contrib.admin.utils.lookup_needs_distinct: django.contrib.admin.utils.lookup_spawns_duplicates
      django.contrib.postgres.fields.jsonb.KeyTextTransform: django.db.models.fields.json.KeyTextTransform
      django.contrib.postgres.fields.jsonb.KeyTransform: django.db.models.fields.json.KeyTransform
      django.contrib.postgres.forms.JSONField: django.forms.JSONField
      django.utils.http.is_safe_url: django.utils.http.url_has_allowed_host_and_scheme
      django.utils.http.urlquote: urllib.parse.quote
      django.utils.http.urlquote_plus: urllib.parse.quote_plus
      django.utils.http.urlunquote: urllib.parse.unquote
      django.utils.http.urlunquote_plus: urllib.parse.unquote_plus
      django.utils.text.unescape_entities: html.unescape
examples:
  - log: |
      ImportError: cannot import name 'is_safe_url' from 'django.utils.http'
    before: |
      from django.utils.http import is_safe_url, urlquote

      print(urlquote("a b/c"), is_safe_url("/next", allowed_hosts=None))
    after: |
      from django.utils.http import url_has_allowed_host_and_scheme
      from urllib.parse import quote

      print(quote("a b/c"), url_has_allowed_host_and_scheme("/next", allowed_hosts=None))

summary: Declare routes with re_path
reason: Django 4.0 removed `url`, which was an alias.
rules:
  - rename:
      django.conf.urls.url: django.urls.re_path
examples:
  - log: |
      ImportError: cannot import name 'url' from 'django.conf.urls'
    before: |
      from django.conf.urls import url

      print(url(r"^orders/(\d+)$", print).resolve("orders/7").args)
    after: |
      from django.urls import re_path

      print(re_path(r"^orders/(\d+)$", print).resolve("orders/7").args)

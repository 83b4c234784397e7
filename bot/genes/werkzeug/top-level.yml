summary: Import Werkzeug's names from their own modules
reason: Werkzeug 1.0 removed them from the top of the package, and moved its middleware.
rules:
  - rename:
      werkzeug.Aborter: werkzeug.exceptions.Aborter
      werkzeug.Accept: werkzeug.datastructures.Accept
      werkzeug.Authorization: werkzeug.datastructures.Authorization
      werkzeug.CallbackDict: werkzeug.datastructures.CallbackDict
      werkzeug.CharsetAccept: werkzeug.datastructures.CharsetAccept
      werkzeug.ClosingIterator: werkzeug.wsgi.ClosingIterator
      werkzeug.CombinedMultiDict: werkzeug.datastructures.CombinedMultiDict
      werkzeug.DebuggedApplication: werkzeug.debug.DebuggedApplication
      werkzeug.DispatcherMiddleware: werkzeug.middleware.dispatcher.DispatcherMiddleware
      werkzeug.ETags: werkzeug.datastructures.ETags
      werkzeug.EnvironBuilder: werkzeug.test.EnvironBuilder
      werkzeug.EnvironHeaders: werkzeug.datastructures.EnvironHeaders
      werkzeug.FileMultiDict: werkzeug.datastructures.FileMultiDict
      werkzeug.FileStorage: werkzeug.datastructures.FileStorage
      werkzeug.FileWrapper: werkzeug.wsgi.FileWrapper
      werkzeug.HTTP_STATUS_CODES: werkzeug.http.HTTP_STATUS_CODES
      werkzeug.HeaderSet: werkzeug.datastructures.HeaderSet
      werkzeug.Headers: werkzeug.datastructures.Headers
      werkzeug.ImmutableDict: werkzeug.datastructures.ImmutableDict
      werkzeug.ImmutableList: werkzeug.datastructures.ImmutableList
      werkzeug.ImmutableMultiDict: werkzeug.datastructures.ImmutableMultiDict
      werkzeug.ImmutableTypeConversionDict: werkzeug.datastructures.ImmutableTypeConversionDict
      werkzeug.LanguageAccept: werkzeug.datastructures.LanguageAccept
      werkzeug.LimitedStream: werkzeug.wsgi.LimitedStream
      werkzeug.Local: werkzeug.local.Local
      werkzeug.LocalManager: werkzeug.local.LocalManager
      werkzeug.LocalProxy: werkzeug.local.LocalProxy
      werkzeug.LocalStack: werkzeug.local.LocalStack
      werkzeug.MIMEAccept: werkzeug.datastructures.MIMEAccept
      werkzeug.MultiDict: werkzeug.datastructures.MultiDict
      werkzeug.OrderedMultiDict: werkzeug.datastructures.OrderedMultiDict
      werkzeug.RequestCacheControl: werkzeug.datastructures.RequestCacheControl
      werkzeug.ResponseCacheControl: werkzeug.datastructures.ResponseCacheControl
      werkzeug.SharedDataMiddleware: werkzeug.middleware.shared_data.SharedDataMiddleware
      werkzeug.TypeConversionDict: werkzeug.datastructures.TypeConversionDict
      werkzeug.WWWAuthenticate: werkzeug.datastructures.WWWAuthenticate
      werkzeug.abort: werkzeug.exceptions.abort
      werkzeug.append_slash_redirect: werkzeug.utils.append_slash_redirect
      werkzeug.cached_property: werkzeug.utils.cached_property
      werkzeug.check_password_hash: werkzeug.security.check_password_hash
      werkzeug.create_environ: werkzeug.test.create_environ
      werkzeug.dump_cookie: werkzeug.http.dump_cookie
      werkzeug.dump_header: werkzeug.http.dump_header
      werkzeug.dump_options_header: werkzeug.http.dump_options_header
      werkzeug.environ_property: werkzeug.utils.environ_property
      werkzeug.find_modules: werkzeug.utils.find_modules
      werkzeug.generate_etag: werkzeug.http.generate_etag
      werkzeug.generate_password_hash: werkzeug.security.generate_password_hash
      werkzeug.get_current_url: werkzeug.wsgi.get_current_url
      werkzeug.get_host: werkzeug.wsgi.get_host
      werkzeug.header_property: werkzeug.utils.header_property
      werkzeug.http_date: werkzeug.http.http_date
      werkzeug.import_string: werkzeug.utils.import_string
      werkzeug.iri_to_uri: werkzeug.urls.iri_to_uri
      werkzeug.is_entity_header: werkzeug.http.is_entity_header
      werkzeug.is_hop_by_hop_header: werkzeug.http.is_hop_by_hop_header
      werkzeug.is_resource_modified: werkzeug.http.is_resource_modified
      werkzeug.parse_accept_header: werkzeug.http.parse_accept_header
      werkzeug.parse_cache_control_header: werkzeug.http.parse_cache_control_header
      werkzeug.parse_cookie: werkzeug.http.parse_cookie
      werkzeug.parse_date: werkzeug.http.parse_date
      werkzeug.parse_dict_header: werkzeug.http.parse_dict_header
      werkzeug.parse_etags: werkzeug.http.parse_etags
      werkzeug.parse_form_data: werkzeug.formparser.parse_form_data
      werkzeug.parse_list_header: werkzeug.http.parse_list_header
      werkzeug.parse_options_header: werkzeug.http.parse_options_header
      werkzeug.parse_set_header: werkzeug.http.parse_set_header
      werkzeug.quote_etag: werkzeug.http.quote_etag
      werkzeug.quote_header_value: werkzeug.http.quote_header_value
      werkzeug.redirect: werkzeug.utils.redirect
      werkzeug.release_local: werkzeug.local.release_local
      werkzeug.remove_entity_headers: werkzeug.http.remove_entity_headers
      werkzeug.remove_hop_by_hop_headers: werkzeug.http.remove_hop_by_hop_headers
      werkzeug.responder: werkzeug.wsgi.responder
      werkzeug.run_wsgi_app: werkzeug.test.run_wsgi_app
      werkzeug.secure_filename: werkzeug.utils.secure_filename
      werkzeug.unquote_etag: werkzeug.http.unquote_etag
      werkzeug.unquote_header_value: werkzeug.http.unquote_header_value
      werkzeug.uri_to_iri: werkzeug.urls.uri_to_iri
      werkzeug.wrap_file: werkzeug.wsgi.wrap_file
      werkzeug.wsgi.DispatcherMiddleware: werkzeug.middleware.dispatcher.DispatcherMiddleware
      werkzeug.wsgi.ProxyMiddleware: werkzeug.middleware.http_proxy.ProxyMiddleware
      werkzeug.wsgi.SharedDataMiddleware: werkzeug.middleware.shared_data.SharedDataMiddleware
examples:
  - log: |
      ImportError: cannot import name 'ImmutableDict' from 'werkzeug'
    before: |
      from werkzeug import ImmutableDict, secure_filename

      print(secure_filename("../a b"), ImmutableDict(a=1)["a"])
    after: |
      from werkzeug.datastructures import ImmutableDict
      from werkzeug.utils import secure_filename

      print(secure_filename("../a b"), ImmutableDict(a=1)["a"])

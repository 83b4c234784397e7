summary: Wrap sockets with an SSLContext
reason: Python 3.12 removed `ssl.wrap_socket`. As before, certificates are checked only if `cert_reqs` asks for it.
rules:
  - rename:
      ssl.wrap_socket: _wrap_socket
define:
  - |
    import ssl


    def _wrap_socket(
        sock,
        keyfile=None,
        certfile=None,
        server_side=False,
        cert_reqs=ssl.CERT_NONE,
        ssl_version=ssl.PROTOCOL_TLS,
        ca_certs=None,
        ciphers=None,
        **options
    ):
        context = ssl.SSLContext(ssl_version)
        context.verify_mode = cert_reqs
        if ca_certs:
            context.load_verify_locations(ca_certs)
        if certfile:
            context.load_cert_chain(certfile, keyfile)
        if ciphers:
            context.set_ciphers(ciphers)
        return context.wrap_socket(sock, server_side=server_side, **options)
examples:
  - log: |
      AttributeError: module 'ssl' has no attribute 'wrap_socket'
    before: |
      import socket
      import ssl

      print(int(ssl.wrap_socket(socket.socket(), cert_reqs=ssl.CERT_REQUIRED).context.verify_mode))
    after: |
      import socket
      import ssl


      def _wrap_socket(
          sock,
          keyfile=None,
          certfile=None,
          server_side=False,
          cert_reqs=ssl.CERT_NONE,
          ssl_version=ssl.PROTOCOL_TLS,
          ca_certs=None,
          ciphers=None,
          **options
      ):
          context = ssl.SSLContext(ssl_version)
          context.verify_mode = cert_reqs
          if ca_certs:
              context.load_verify_locations(ca_certs)
          if certfile:
              context.load_cert_chain(certfile, keyfile)
          if ciphers:
              context.set_ciphers(ciphers)
          return context.wrap_socket(sock, server_side=server_side, **options)


      print(int(_wrap_socket(socket.socket(), cert_reqs=ssl.CERT_REQUIRED).context.verify_mode))

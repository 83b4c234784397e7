summary: Tell an image's format without imghdr
reason: Python 3.13 removed the module. The function that replaces it knows the same formats.
signals:
  - No module named 'imghdr'
rules:
  - rename:
      imghdr.what: _image_format
define:
  - |
    import re


    def _image_format(file, h=None):
        """Return the format of the image in a file, or of the bytes h, or None."""
        if h is None and hasattr(file, "read"):
            position = file.tell()
            h = file.read(32)
            file.seek(position)
        elif h is None:
            with open(file, "rb") as opened:
                h = opened.read(32)
        signatures = {
            "jpeg": rb".{6}(JFIF|Exif)|\xff\xd8\xff\xdb",
            "png": rb"\x89PNG\r\n\x1a\n",
            "gif": rb"GIF8[79]a",
            "tiff": rb"MM|II",
            "rgb": rb"\x01\xda",
            "pbm": rb"P[14][ \t\n\r]",
            "pgm": rb"P[25][ \t\n\r]",
            "ppm": rb"P[36][ \t\n\r]",
            "rast": rb"\x59\xa6\x6a\x95",
            "xbm": rb"#define ",
            "bmp": rb"BM",
            "webp": rb"RIFF.{4}WEBP",
            "exr": rb"\x76\x2f\x31\x01",
        }
        return next((name for name, start in signatures.items() if re.match(start, h, re.DOTALL)), None)
examples:
  - log: |
      ModuleNotFoundError: No module named 'imghdr'
    before: |
      import imghdr
      import io

      print(imghdr.what(io.BytesIO(b"GIF89a")), imghdr.what(None, b"RIFF1234WEBP"), imghdr.what(None, b"text"))
    after: |
      import io
      import re


      def _image_format(file, h=None):
          """Return the format of the image in a file, or of the bytes h, or None."""
          if h is None and hasattr(file, "read"):
              position = file.tell()
              h = file.read(32)
              file.seek(position)
          elif h is None:
              with open(file, "rb") as opened:
                  h = opened.read(32)
          signatures = {
              "jpeg": rb".{6}(JFIF|Exif)|\xff\xd8\xff\xdb",
              "png": rb"\x89PNG\r\n\x1a\n",
              "gif": rb"GIF8[79]a",
              "tiff": rb"MM|II",
              "rgb": rb"\x01\xda",
              "pbm": rb"P[14][ \t\n\r]",
              "pgm": rb"P[25][ \t\n\r]",
              "ppm": rb"P[36][ \t\n\r]",
              "rast": rb"\x59\xa6\x6a\x95",
              "xbm": rb"#define ",
              "bmp": rb"BM",
              "webp": rb"RIFF.{4}WEBP",
              "exr": rb"\x76\x2f\x31\x01",
          }
          return next((name for name, start in signatures.items() if re.match(start, h, re.DOTALL)), None)


      print(_image_format(io.BytesIO(b"GIF89a")), _image_format(None, b"RIFF1234WEBP"), _image_format(None, b"text"))

summary: Read Pillow's version from __version__
reason: Pillow 9 removed `PILLOW_VERSION`.
rules:
  - rename:
      PIL.Image.PILLOW_VERSION: PIL.__version__
      PIL.PILLOW_VERSION: PIL.__version__
examples:
  - log: |
      AttributeError: module 'PIL' has no attribute 'PILLOW_VERSION'
    before: |
      import PIL

      print(PIL.PILLOW_VERSION.count("."))
    after: |
      import PIL

      print(PIL.__version__.count("."))

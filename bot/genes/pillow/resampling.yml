summary: Use Pillow's present names for its filters
reason: Pillow 10 removed `ANTIALIAS`, `CUBIC` and `LINEAR`, which were aliases.
rules:
  - rename:
      PIL.Image.ANTIALIAS: PIL.Image.LANCZOS
      PIL.Image.CUBIC: PIL.Image.BICUBIC
      PIL.Image.LINEAR: PIL.Image.BILINEAR
  - attributes:
      ANTIALIAS: LANCZOS
examples:
  - log: |
      AttributeError: module 'PIL.Image' has no attribute 'ANTIALIAS'
    before: |
      from PIL import Image

      print(Image.new("L", (4, 4)).resize((2, 2), Image.ANTIALIAS).size)
    after: |
      from PIL import Image

      print(Image.new("L", (4, 4)).resize((2, 2), Image.LANCZOS).size)

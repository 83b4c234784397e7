summary: Replace the functions that Pillow 12 removed
reason: "`ImageMath.eval` is now `unsafe_eval`, and `isImageType` was a test of the type."
rules:
  - rename:
      PIL.ImageMath.eval: PIL.ImageMath.unsafe_eval
  - replace: PIL.Image.isImageType($value)
    to: isinstance($value, PIL.Image.Image)
imports: [import PIL.Image]
examples:
  - log: |
      AttributeError: module 'PIL.ImageMath' has no attribute 'eval'
    before: |
      from PIL import Image, ImageMath

      print(ImageMath.eval("1 + 2"), Image.isImageType(Image.new("L", (1, 1))))
    after: |
      from PIL import Image, ImageMath

      print(ImageMath.unsafe_eval("1 + 2"), isinstance(Image.new("L", (1, 1)), Image.Image))

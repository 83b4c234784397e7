summary: Take Pillow's constants from their enums
reason: Pillow 10 removed the module-level copies.
rules:
  - rename:
      PIL.ImageCms.DIRECTION_INPUT: PIL.ImageCms.Direction.INPUT
      PIL.ImageCms.DIRECTION_OUTPUT: PIL.ImageCms.Direction.OUTPUT
      PIL.ImageCms.DIRECTION_PROOF: PIL.ImageCms.Direction.PROOF
      PIL.ImageCms.INTENT_ABSOLUTE_COLORIMETRIC: PIL.ImageCms.Intent.ABSOLUTE_COLORIMETRIC
      PIL.ImageCms.INTENT_PERCEPTUAL: PIL.ImageCms.Intent.PERCEPTUAL
      PIL.ImageCms.INTENT_RELATIVE_COLORIMETRIC: PIL.ImageCms.Intent.RELATIVE_COLORIMETRIC
      PIL.ImageCms.INTENT_SATURATION: PIL.ImageCms.Intent.SATURATION
      PIL.ImageFont.LAYOUT_BASIC: PIL.ImageFont.Layout.BASIC
      PIL.ImageFont.LAYOUT_RAQM: PIL.ImageFont.Layout.RAQM
examples:
  - log: |
      AttributeError: module 'PIL.ImageFont' has no attribute 'LAYOUT_BASIC'
    before: |
      from PIL import ImageFont

      print(int(ImageFont.LAYOUT_BASIC))
    after: |
      from PIL import ImageFont

      print(int(ImageFont.Layout.BASIC))

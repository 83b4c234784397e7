summary: Measure text by its bounding box
reason: Pillow 10 removed `getsize` and `textsize`, which gave the box's right and bottom edges.
signals:
  - Font' object has no attribute '(getsize|getoffset)'
  - "'ImageDraw' object has no attribute '(multiline_)?textsize'"
rules:
  - replace: $font.getsize($$$arguments)
    to: $font.getbbox($$$arguments)[2:]
    where: line
  - replace: $font.getoffset($text)
    to: $font.getbbox($text)[:2]
  - replace: $draw.textsize($text)
    to: $draw.textbbox((0, 0), $text)[2:]
    where: repository
  - replace: $draw.multiline_textsize($text)
    to: $draw.textbbox((0, 0), $text)[2:]
    where: repository
  - replace: $draw.textsize($text, font=$font)
    to: $draw.textbbox((0, 0), $text, font=$font)[2:]
    where: repository
  - replace: $draw.multiline_textsize($text, font=$font)
    to: $draw.textbbox((0, 0), $text, font=$font)[2:]
    where: repository
  - replace: $draw.textsize($text, $font)
    to: $draw.textbbox((0, 0), $text, $font)[2:]
    where: repository
  - replace: $draw.multiline_textsize($text, $font)
    to: $draw.textbbox((0, 0), $text, $font)[2:]
    where: repository
examples:
  - log: |
      AttributeError: 'ImageDraw' object has no attribute 'textsize'
    before: |
      from PIL import Image, ImageDraw, ImageFont

      draw = ImageDraw.Draw(Image.new("L", (40, 20)))
      font = getattr(ImageFont, "load_default_imagefont", ImageFont.load_default)()
      print(draw.textsize("Evo", font=font))
    after: |
      from PIL import Image, ImageDraw, ImageFont

      draw = ImageDraw.Draw(Image.new("L", (40, 20)))
      font = getattr(ImageFont, "load_default_imagefont", ImageFont.load_default)()
      print(draw.textbbox((0, 0), "Evo", font=font)[2:])

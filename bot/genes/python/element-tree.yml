summary: Iterate over XML elements directly
reason: Python 3.9 removed `getchildren` and `getiterator`.
signals:
  - Element(Tree)?' object has no attribute '(getchildren|getiterator)'
rules:
  - replace: $element.getchildren()
    to: list($element)
    where: file
  - replace: $element.getiterator($$$tag)
    to: $element.iter($$$tag)
    where: file
examples:
  - log: |
      AttributeError: 'xml.etree.ElementTree.Element' object has no attribute 'getchildren'
    before: |
      from xml.etree import ElementTree

      root = ElementTree.fromstring("<a><b/></a>")
      print(len(root.getchildren()), [each.tag for each in root.getiterator("b")])
    after: |
      from xml.etree import ElementTree

      root = ElementTree.fromstring("<a><b/></a>")
      print(len(list(root)), [each.tag for each in root.iter("b")])

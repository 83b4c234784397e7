summary: Use ast.Constant
reason: Python 3.14 removed `ast.Str`, `ast.Num` and their kin, which had stood for `ast.Constant` since 3.8.
signals:
  - cannot import name '(Str|Num|Bytes|NameConstant|Ellipsis)' from 'ast'
  - module 'ast' has no attribute '(Str|Num|Bytes|NameConstant|Ellipsis)'
  - "'Constant' object has no attribute '[sn]'"
rules:
  - replace: isinstance($node, ast.Str)
    to: _is_constant($node, str)
  - replace: isinstance($node, ast.Bytes)
    to: _is_constant($node, bytes)
  - replace: isinstance($node, ast.Num)
    to: _is_constant($node, int, float, complex)
  - replace: isinstance($node, ast.NameConstant)
    to: _is_constant($node, bool, type(None))
  - replace: isinstance($node, ast.Ellipsis)
    to: _is_constant($node, type(...))
  - replace: ast.Str(s=$value)
    to: ast.Constant(value=$value)
  - replace: ast.Bytes(s=$value)
    to: ast.Constant(value=$value)
  - replace: ast.Num(n=$value)
    to: ast.Constant(value=$value)
  - replace: ast.Str($$$arguments)
    to: ast.Constant($$$arguments)
  - replace: ast.Bytes($$$arguments)
    to: ast.Constant($$$arguments)
  - replace: ast.Num($$$arguments)
    to: ast.Constant($$$arguments)
  - replace: ast.NameConstant($$$arguments)
    to: ast.Constant($$$arguments)
  - attributes:
      n: value
      s: value
    where: line
imports: [import ast]
define:
  - |
    import ast


    def _is_constant(node, *types):
        return isinstance(node, ast.Constant) and type(node.value) in types
examples:
  - log: |
      AttributeError: module 'ast' has no attribute 'Num'
    before: |
      import ast

      node = ast.parse("True", mode="eval").body
      print(isinstance(node, ast.Num), isinstance(ast.Str(s="a"), ast.Str))
    after: |
      import ast


      def _is_constant(node, *types):
          return isinstance(node, ast.Constant) and type(node.value) in types


      node = ast.parse("True", mode="eval").body
      print(_is_constant(node, int, float, complex), _is_constant(ast.Constant(value="a"), str))
  - log: |
      AttributeError: 'Constant' object has no attribute 's'
    before: |
      import ast

      print(ast.parse("'a'", mode="eval").body.s)
    after: |
      import ast

      print(ast.parse("'a'", mode="eval").body.value)

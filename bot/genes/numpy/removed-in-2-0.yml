summary: Use the names that NumPy 2 kept
reason: NumPy 2.0 removed these aliases from its main namespace.
rules:
  - rename:
      numpy.AxisError: numpy.exceptions.AxisError
      numpy.ComplexWarning: numpy.exceptions.ComplexWarning
      numpy.DataSource: numpy.lib.npyio.DataSource
      numpy.Inf: numpy.inf
      numpy.Infinity: numpy.inf
      numpy.ModuleDeprecationWarning: numpy.exceptions.ModuleDeprecationWarning
      numpy.NAN: numpy.nan
      numpy.NaN: numpy.nan
      numpy.PINF: numpy.inf
      numpy.RankWarning: numpy.exceptions.RankWarning
      numpy.TooHardError: numpy.exceptions.TooHardError
      numpy.VisibleDeprecationWarning: numpy.exceptions.VisibleDeprecationWarning
      numpy.add_docstring: numpy.lib.add_docstring
      numpy.add_newdoc: numpy.lib.add_newdoc
      numpy.alltrue: numpy.all
      numpy.bool8: numpy.bool_
      numpy.byte_bounds: numpy.lib.array_utils.byte_bounds
      numpy.bytes0: numpy.bytes_
      numpy.cfloat: numpy.complex128
      numpy.chararray: numpy.char.chararray
      numpy.clongfloat: numpy.clongdouble
      numpy.compare_chararrays: numpy.char.compare_chararrays
      numpy.complex_: numpy.complex128
      numpy.cumproduct: numpy.cumprod
      numpy.float_: numpy.float64
      numpy.format_parser: numpy.rec.format_parser
      numpy.infty: numpy.inf
      numpy.int0: numpy.intp
      numpy.issubclass_: issubclass
      numpy.lib.pad: numpy.pad
      numpy.longcomplex: numpy.clongdouble
      numpy.longfloat: numpy.longdouble
      numpy.mat: numpy.asmatrix
      numpy.math: math
      numpy.object0: numpy.object_
      numpy.product: numpy.prod
      numpy.round_: numpy.round
      numpy.safe_eval: ast.literal_eval
      numpy.singlecomplex: numpy.complex64
      numpy.sometrue: numpy.any
      numpy.str0: numpy.str_
      numpy.string_: numpy.bytes_
      numpy.tracemalloc_domain: numpy.lib.tracemalloc_domain
      numpy.uint0: numpy.uintp
      numpy.unicode_: numpy.str_
      numpy.void0: numpy.void
  - replace: numpy.NINF
    to: -numpy.inf
  - replace: numpy.NZERO
    to: "-0.0"
  - replace: numpy.PZERO
    to: "0.0"
  - replace: numpy.asfarray($array)
    to: numpy.asarray($array, dtype=float)
  - replace: numpy.cast[$type]($array)
    to: numpy.asarray($array).astype($type)
  - replace: numpy.msort($array)
    to: numpy.sort($array, axis=0)
  - replace: numpy.sctype2char($type)
    to: numpy.dtype($type).char
imports: [import numpy]
examples:
  - log: |
      AttributeError: `np.NaN` was removed in the NumPy 2.0 release. Use `np.nan` instead.
    before: |
      import numpy as np

      print(np.NaN, np.NINF, np.product([2, 3]), np.zeros(1, np.float_).dtype)
      print(np.asfarray([1]), np.msort([2, 1]), np.cast["f"](1), np.sctype2char(np.int8), np.NZERO)
    after: |
      import numpy as np

      print(np.nan, -np.inf, np.prod([2, 3]), np.zeros(1, np.float64).dtype)
      print(np.asarray([1], dtype=float), np.sort([2, 1], axis=0), np.asarray(1).astype("f"), np.dtype(np.int8).char, -0.0)

summary: Append rows with pandas.concat
reason: pandas 2.0 removed `append`. Only calls whose result is used change, so lists are left alone.
signals:
  - "'(\\w*DataFrame|\\w*Series)' object has no attribute 'append'"
rules:
  - replace: $data.append($rows, ignore_index=$ignore)
    to: _appended($data, $rows, ignore_index=$ignore)
  - replace: $result = $data.append($$$arguments)
    to: $result = _appended($data, $$$arguments)
  - replace: return $data.append($$$arguments)
    to: return _appended($data, $$$arguments)
define:
  - |
    import pandas


    def _appended(data, other, ignore_index=False, **options):
        """Return data followed by other: a row, several rows or tables."""
        parts = list(other) if isinstance(other, (list, tuple)) else [other]
        if parts and data.ndim == 2 and not isinstance(parts[0], pandas.DataFrame):
            parts = [pandas.DataFrame(parts)]
        return pandas.concat([data, *parts], ignore_index=ignore_index, **options)
examples:
  - log: |
      AttributeError: 'DataFrame' object has no attribute 'append'
    before: |
      import pandas

      frame = pandas.DataFrame({"a": [1]})
      frame = frame.append({"a": 2}, ignore_index=True)
      print(frame.to_dict())
    after: |
      import pandas


      def _appended(data, other, ignore_index=False, **options):
          """Return data followed by other: a row, several rows or tables."""
          parts = list(other) if isinstance(other, (list, tuple)) else [other]
          if parts and data.ndim == 2 and not isinstance(parts[0], pandas.DataFrame):
              parts = [pandas.DataFrame(parts)]
          return pandas.concat([data, *parts], ignore_index=ignore_index, **options)


      frame = pandas.DataFrame({"a": [1]})
      frame = _appended(frame, {"a": 2}, ignore_index=True)
      print(frame.to_dict())
  - log: |
      AttributeError: 'DataFrame' object has no attribute 'append'
    before: |
      import pandas

      frame = pandas.DataFrame({"a": [1]})
      both = frame.append([frame, frame])
      print(both.index.tolist())
    after: |
      import pandas


      def _appended(data, other, ignore_index=False, **options):
          """Return data followed by other: a row, several rows or tables."""
          parts = list(other) if isinstance(other, (list, tuple)) else [other]
          if parts and data.ndim == 2 and not isinstance(parts[0], pandas.DataFrame):
              parts = [pandas.DataFrame(parts)]
          return pandas.concat([data, *parts], ignore_index=ignore_index, **options)


      frame = pandas.DataFrame({"a": [1]})
      both = _appended(frame, [frame, frame])
      print(both.index.tolist())

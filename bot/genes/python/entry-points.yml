summary: Select entry points by group
reason: Since Python 3.12, `entry_points()` no longer returns a dictionary of groups.
signals:
  - "'EntryPoints' object has no attribute 'get'"
rules:
  - replace: importlib.metadata.entry_points().get($group, $default)
    to: importlib.metadata.entry_points(group=$group) or $default
  - replace: importlib_metadata.entry_points().get($group, $default)
    to: importlib_metadata.entry_points(group=$group) or $default
  - replace: importlib.metadata.entry_points().get($group)
    to: importlib.metadata.entry_points(group=$group) or None
  - replace: importlib_metadata.entry_points().get($group)
    to: importlib_metadata.entry_points(group=$group) or None
  - replace: $points.get($group, $default)
    to: $points.select(group=$group) or $default
    where: line
imports: [import importlib.metadata, import importlib_metadata]
examples:
  - log: |
      AttributeError: 'EntryPoints' object has no attribute 'get'
    before: |
      from importlib.metadata import entry_points

      print(entry_points().get("no.such.group", []))
    after: |
      from importlib.metadata import entry_points

      print(entry_points(group="no.such.group") or [])

summary: Replace pkg_resources with importlib
reason: Since Python 3.12 a new environment has no setuptools, and setuptools has since removed `pkg_resources`.
signals:
  - No module named 'pkg_resources'
  - pkg_resources is deprecated as an API
rules:
  - rename:
      pkg_resources.DistributionNotFound: importlib.metadata.PackageNotFoundError
  - replace: pkg_resources.get_distribution($name).version
    to: importlib.metadata.version($name)
  - replace: pkg_resources.require($name)[0].version
    to: importlib.metadata.version($name)
  - replace: pkg_resources.iter_entry_points(group=$group)
    to: importlib.metadata.entry_points(group=$group)
  - replace: pkg_resources.iter_entry_points($group)
    to: importlib.metadata.entry_points(group=$group)
  - replace: pkg_resources.iter_entry_points($group, $name)
    to: importlib.metadata.entry_points(group=$group, name=$name)
  - replace: pkg_resources.resource_filename($package, $name)
    to: str(importlib.resources.files($package).joinpath($name))
  - replace: pkg_resources.resource_string($package, $name)
    to: importlib.resources.files($package).joinpath($name).read_bytes()
  - replace: pkg_resources.resource_stream($package, $name)
    to: importlib.resources.files($package).joinpath($name).open("rb")
  - replace: pkg_resources.resource_isdir($package, $name)
    to: importlib.resources.files($package).joinpath($name).is_dir()
  - replace: pkg_resources.resource_exists($package, $name)
    to: os.path.exists(importlib.resources.files($package).joinpath($name))
  - replace: pkg_resources.resource_listdir($package, $name)
    to: os.listdir(importlib.resources.files($package).joinpath($name))
imports: [import importlib.metadata, import importlib.resources, import os, import pkg_resources]
examples:
  - log: |
      ModuleNotFoundError: No module named 'pkg_resources'
    before: |
      from pkg_resources import DistributionNotFound, get_distribution

      try:
          print(get_distribution("no-such-package").version)
      except DistributionNotFound:
          print("not installed")
    after: |
      import importlib.metadata
      from importlib.metadata import PackageNotFoundError

      try:
          print(importlib.metadata.version("no-such-package"))
      except PackageNotFoundError:
          print("not installed")
  - log: |
      ModuleNotFoundError: No module named 'pkg_resources'
    before: |
      import pkg_resources

      print(pkg_resources.resource_exists("json", "tool.py"))
      print(pkg_resources.resource_string("json", "tool.py")[:0])
    after: |
      import importlib.resources
      import os

      print(os.path.exists(importlib.resources.files("json").joinpath("tool.py")))
      print(importlib.resources.files("json").joinpath("tool.py").read_bytes()[:0])

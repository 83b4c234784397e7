summary: Replace distutils with the standard library
reason: Python 3.12 removed `distutils`.
signals:
  - No module named 'distutils(\.\w+)?'
rules:
  - rename:
      distutils.sysconfig.get_config_var: sysconfig.get_config_var
      distutils.sysconfig.get_config_vars: sysconfig.get_config_vars
      distutils.sysconfig.get_python_version: sysconfig.get_python_version
      distutils.util.get_platform: sysconfig.get_platform
      distutils.util.strtobool: _strtobool
      distutils.version.LooseVersion: _LooseVersion
      distutils.version.StrictVersion: _StrictVersion
  - replace: distutils.spawn.find_executable($name)
    to: shutil.which($name)
  - replace: distutils.spawn.find_executable($name, $path)
    to: shutil.which($name, path=$path)
  - replace: distutils.sysconfig.get_python_lib()
    to: sysconfig.get_path("purelib")
  - replace: distutils.sysconfig.get_python_inc()
    to: sysconfig.get_path("include")
  - replace: distutils.dir_util.copy_tree($source, $target)
    to: shutil.copytree($source, $target, dirs_exist_ok=True)
  - replace: distutils.dir_util.mkpath($path)
    to: os.makedirs($path, exist_ok=True)
  - replace: distutils.dir_util.remove_tree($path)
    to: shutil.rmtree($path)
imports:
  - import distutils.dir_util
  - import distutils.spawn
  - import distutils.sysconfig
  - import os
  - import shutil
  - import sysconfig
define:
  - |
    def _strtobool(text):
        if text.lower() in ("y", "yes", "t", "true", "on", "1"):
            return 1
        if text.lower() in ("n", "no", "f", "false", "off", "0"):
            return 0
        raise ValueError("invalid truth value %r" % text)
  - |
    import functools
    import re


    @functools.total_ordering
    class _LooseVersion:
        """A version that is ordered by its runs of digits and of letters."""

        def __init__(self, vstring):
            self.vstring = vstring
            parts = re.findall(r"\d+|[a-z]+|[^\da-z.]+", vstring)
            self.version = [int(part) if part.isdigit() else part for part in parts]

        def __str__(self):
            return self.vstring

        def __eq__(self, other):
            return self.version == _LooseVersion(str(other)).version

        def __lt__(self, other):
            return self.version < _LooseVersion(str(other)).version
  - |
    import functools
    import re


    @functools.total_ordering
    class _StrictVersion:
        """A version such as 1.2, 1.2.3 or 1.2b1. Any other text is an error."""

        def __init__(self, vstring):
            found = re.match(r"(\d+)\.(\d+)(?:\.(\d+))?(?:([ab])(\d+))?$", vstring)
            if not found:
                raise ValueError("invalid version number '%s'" % vstring)
            self.version = tuple(int(part or 0) for part in found.group(1, 2, 3))
            self.prerelease = (found.group(4), int(found.group(5))) if found.group(4) else None
            self._order = (self.version, self.prerelease or ("final", 0))

        def __str__(self):
            numbers = self.version if self.version[2] else self.version[:2]
            return ".".join(map(str, numbers)) + "".join(map(str, self.prerelease or ()))

        def __eq__(self, other):
            return self._order == _StrictVersion(str(other))._order

        def __lt__(self, other):
            return self._order < _StrictVersion(str(other))._order
examples:
  - log: |
      ModuleNotFoundError: No module named 'distutils'
    before: |
      from distutils.version import StrictVersion

      print(StrictVersion("1.10.0b1") < "1.10", StrictVersion("1.10.0b1"))
    after: |
      import functools
      import re


      @functools.total_ordering
      class _StrictVersion:
          """A version such as 1.2, 1.2.3 or 1.2b1. Any other text is an error."""

          def __init__(self, vstring):
              found = re.match(r"(\d+)\.(\d+)(?:\.(\d+))?(?:([ab])(\d+))?$", vstring)
              if not found:
                  raise ValueError("invalid version number '%s'" % vstring)
              self.version = tuple(int(part or 0) for part in found.group(1, 2, 3))
              self.prerelease = (found.group(4), int(found.group(5))) if found.group(4) else None
              self._order = (self.version, self.prerelease or ("final", 0))

          def __str__(self):
              numbers = self.version if self.version[2] else self.version[:2]
              return ".".join(map(str, numbers)) + "".join(map(str, self.prerelease or ()))

          def __eq__(self, other):
              return self._order == _StrictVersion(str(other))._order

          def __lt__(self, other):
              return self._order < _StrictVersion(str(other))._order


      print(_StrictVersion("1.10.0b1") < "1.10", _StrictVersion("1.10.0b1"))
  - log: |
      ModuleNotFoundError: No module named 'distutils'
    before: |
      from distutils.spawn import find_executable
      from distutils.util import strtobool

      print(strtobool("Yes"), find_executable("no-such-program"))
    after: |
      import shutil


      def _strtobool(text):
          if text.lower() in ("y", "yes", "t", "true", "on", "1"):
              return 1
          if text.lower() in ("n", "no", "f", "false", "off", "0"):
              return 0
          raise ValueError("invalid truth value %r" % text)


      print(_strtobool("Yes"), shutil.which("no-such-program"))
  - log: |
      ModuleNotFoundError: No module named 'distutils'
    before: |
      from distutils.version import LooseVersion

      print(LooseVersion("1.10.0rc1") >= "1.9", LooseVersion("2.0-b").version)
    after: |
      import functools
      import re


      @functools.total_ordering
      class _LooseVersion:
          """A version that is ordered by its runs of digits and of letters."""

          def __init__(self, vstring):
              self.vstring = vstring
              parts = re.findall(r"\d+|[a-z]+|[^\da-z.]+", vstring)
              self.version = [int(part) if part.isdigit() else part for part in parts]

          def __str__(self):
              return self.vstring

          def __eq__(self, other):
              return self.version == _LooseVersion(str(other)).version

          def __lt__(self, other):
              return self.version < _LooseVersion(str(other)).version


      print(_LooseVersion("1.10.0rc1") >= "1.9", _LooseVersion("2.0-b").version)

summary: Use ConfigParser and read_file
reason: Python 3.12 removed `SafeConfigParser` and `readfp`, which were aliases.
signals:
  - (import name|attribute) '(SafeConfigParser|readfp)'
rules:
  - rename:
      configparser.SafeConfigParser: configparser.ConfigParser
      six.moves.configparser.SafeConfigParser: six.moves.configparser.ConfigParser
  - attributes:
      SafeConfigParser: ConfigParser
  - replace: $parser.readfp($file)
    to: $parser.read_file($file)
    where: file
  - replace: $parser.readfp($file, filename=$name)
    to: $parser.read_file($file, source=$name)
    where: file
  - replace: $parser.readfp($file, $name)
    to: $parser.read_file($file, $name)
    where: file
examples:
  - log: |
      AttributeError: module 'configparser' has no attribute 'SafeConfigParser'
    before: |
      import configparser
      import io

      parser = configparser.SafeConfigParser()
      parser.readfp(io.StringIO("[a]\nb = 1"))
      print(parser.get("a", "b"))
    after: |
      import configparser
      import io

      parser = configparser.ConfigParser()
      parser.read_file(io.StringIO("[a]\nb = 1"))
      print(parser.get("a", "b"))

summary: Replace the aliases that Node.js has removed
reason: Node.js 12 removed `util.print` and `util.puts`, and 14 removed `os.tmpDir`.
language: javascript
signals:
  - \b(os\.tmpDir|util\.(print|puts)) is not a function
rules:
  - replace: os.tmpDir()
    to: os.tmpdir()
  - replace: util.puts($text)
    to: console.log(String($text))
  - replace: util.print($text)
    to: process.stdout.write(String($text))
imports: [const os = require('os'), const util = require('util')]
examples:
  - log: |
      TypeError: os.tmpDir is not a function
    before: |
      const os = require('os');

      console.log(typeof os.tmpDir());
    after: |
      const os = require('os');

      console.log(typeof os.tmpdir());

summary: Allocate with Buffer.allocUnsafeSlow
reason: Node.js 25 removed `SlowBuffer`.
language: javascript
signals:
  - SlowBuffer is not a (constructor|function)
rules:
  - text: (?:\bnew +)?(?:\b\w+\.)?\bSlowBuffer\(
    to: Buffer.allocUnsafeSlow(
    files: ["*.js", "*.cjs", "*.mjs", "*.ts"]
examples:
  - log: |
      TypeError: buffer.SlowBuffer is not a constructor
    before: |
      const buffer = require('buffer');

      console.log(new buffer.SlowBuffer(4).length, buffer.isAscii(Buffer.from('a')));
    after: |
      const buffer = require('buffer');

      console.log(Buffer.allocUnsafeSlow(4).length, buffer.isAscii(Buffer.from('a')));

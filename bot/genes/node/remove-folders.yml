summary: Remove folders with fs.rm
reason: Node.js 25 removed the `recursive` option of `fs.rmdir`.
language: javascript
signals:
  - The property 'options\.recursive' is no longer supported
rules:
  - text: '\brmdir(Sync)?(\(.*\brecursive: *true)'
    to: rm\1\2
    files: ["*.js", "*.cjs", "*.mjs", "*.ts"]
examples:
  - log: |
      TypeError: The property 'options.recursive' is no longer supported. Received true
    before: |
      const fs = require('fs');

      fs.mkdirSync('build/a', { recursive: true });
      fs.rmdirSync('build', { recursive: true });
      console.log(fs.existsSync('build'));
    after: |
      const fs = require('fs');

      fs.mkdirSync('build/a', { recursive: true });
      fs.rmSync('build', { recursive: true });
      console.log(fs.existsSync('build'));

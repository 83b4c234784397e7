summary: Read a directory entry's parentPath
reason: Node.js 24 removed its alias `path`.
language: javascript
signals:
  - The "path(s\[0\])?" argument must be of type string\. Received undefined
rules:
  - text: \b(\w+)\.path(, *\w+\.name\))
    to: \1.parentPath\2
    files: ["*.js", "*.cjs", "*.mjs", "*.ts"]
    where: line
examples:
  - log: |
      TypeError: The "path" argument must be of type string. Received undefined
    before: |
      const fs = require('fs');
      const path = require('path');

      const [entry] = fs.readdirSync('.', { withFileTypes: true });
      console.log(path.join(entry.path, entry.name));
    after: |
      const fs = require('fs');
      const path = require('path');

      const [entry] = fs.readdirSync('.', { withFileTypes: true });
      console.log(path.join(entry.parentPath, entry.name));

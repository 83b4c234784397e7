summary: Import JSON with `with`
reason: Node.js 22 removed import assertions in favour of import attributes.
language: javascript
signals:
  - Unexpected identifier 'assert'
  - needs an import attribute of "?type
rules:
  - text: (\bfrom +["'][^"'\n]+["'] +)assert( *\{)
    to: \1with\2
    files: ["*.js", "*.mjs", "*.mts", "*.ts"]
examples:
  - log: |
      SyntaxError: Unexpected identifier 'assert'
    file: app.mjs
    before: |
      import sizes from 'data:application/json,[1]' assert { type: 'json' };

      console.log(sizes);
    after: |
      import sizes from 'data:application/json,[1]' with { type: 'json' };

      console.log(sizes);

summary: Test types without util
reason: Node.js 23 removed `util.isString` and its kin.
language: javascript
signals:
  - \bis(Boolean|Buffer|Date|Error|Function|Null|NullOrUndefined|Number|Object|RegExp|String|Symbol|Undefined)\)? is not a function
rules:
  - replace: util.isBoolean($value)
    to: typeof $value === 'boolean'
  - replace: util.isFunction($value)
    to: typeof $value === 'function'
  - replace: util.isNumber($value)
    to: typeof $value === 'number'
  - replace: util.isString($value)
    to: typeof $value === 'string'
  - replace: util.isSymbol($value)
    to: typeof $value === 'symbol'
  - replace: util.isNull($value)
    to: $value === null
  - replace: util.isUndefined($value)
    to: $value === undefined
  - replace: util.isNullOrUndefined($value)
    to: $value == null
  - replace: util.isBuffer($value)
    to: Buffer.isBuffer($value)
  - replace: util.isDate($value)
    to: util.types.isDate($value)
  - replace: util.isRegExp($value)
    to: util.types.isRegExp($value)
  - replace: util.isError($value)
    to: util.types.isNativeError($value)
imports: [const util = require('util')]
examples:
  - log: |
      TypeError: util.isString is not a function
    before: |
      const util = require('util');

      console.log(!util.isString(1), util.isDate(new Date()), util.isNullOrUndefined(0));
    after: |
      const util = require('util');

      console.log(!(typeof 1 === 'string'), util.types.isDate(new Date()), 0 == null);

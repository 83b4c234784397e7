summary: Replace fractions.gcd
reason: Python 3.9 removed it. `math.gcd` differs on negative numbers and takes no fractions.
rules:
  - rename:
      fractions.gcd: _gcd
define:
  - |
    def _gcd(a, b):
        """Unlike math.gcd, this takes fractions and keeps the sign of b."""
        return _gcd(b, a % b) if b else a
examples:
  - log: |
      ImportError: cannot import name 'gcd' from 'fractions'
    before: |
      from fractions import gcd

      print(gcd(12, 18), gcd(12, -18))
    after: |
      def _gcd(a, b):
          """Unlike math.gcd, this takes fractions and keeps the sign of b."""
          return _gcd(b, a % b) if b else a


      print(_gcd(12, 18), _gcd(12, -18))

summary: Call unittest's assertions by their present names
reason: Python 3.12 removed the old aliases.
signals:
  - has no attribute '(assert(Not)?(Almost)?Equals|assert\w*Regexp\w*|assert_|fail(If|Unless)\w*)'
rules:
  - attributes:
      assertAlmostEquals: assertAlmostEqual
      assertEquals: assertEqual
      assertNotAlmostEquals: assertNotAlmostEqual
      assertNotEquals: assertNotEqual
      assertNotRegexpMatches: assertNotRegex
      assertRaisesRegexp: assertRaisesRegex
      assertRegexpMatches: assertRegex
      assert_: assertTrue
      failIf: assertFalse
      failIfAlmostEqual: assertNotAlmostEqual
      failIfEqual: assertNotEqual
      failUnless: assertTrue
      failUnlessAlmostEqual: assertAlmostEqual
      failUnlessEqual: assertEqual
      failUnlessRaises: assertRaises
    of: [self]
    where: repository
examples:
  - log: |
      AttributeError: 'Sums' object has no attribute 'assertEquals'
    before: |
      import unittest


      class Sums(unittest.TestCase):
          def test_sum(self):
              self.assertEquals(1 + 1, 2)
              self.assertRegexpMatches("two", "w")


      Sums("test_sum").debug()
    after: |
      import unittest


      class Sums(unittest.TestCase):
          def test_sum(self):
              self.assertEqual(1 + 1, 2)
              self.assertRegex("two", "w")


      Sums("test_sum").debug()

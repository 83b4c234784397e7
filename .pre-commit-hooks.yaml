- id: evo-fix
  name: evo run --fix
  description: Runs the check in `args`, applies a known fix when it fails, and learns from yours.
  entry: evo run --fix --
  language: python
  pass_filenames: false
  always_run: true
  require_serial: true

- id: evo-run
  name: evo run
  description: Runs the check in `args`, names a known fix when it fails, and learns from yours.
  entry: evo run --
  language: python
  pass_filenames: false
  always_run: true
  require_serial: true

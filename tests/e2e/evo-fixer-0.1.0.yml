# Copy this file to .github/workflows/evo-fixer.yml. Evo starts it with the name of a fixer, and takes
# the diff back through its gate. The command comes from .github/evo.yml on the default branch.
name: Evo fixer
run-name: Evo fixer ${{ inputs.ticket }}

on:
  workflow_dispatch:
    inputs:
      fixer:
        description: A name under fixers in .github/evo.yml
        required: true
      commit:
        description: The commit to run it on
        required: true
      ticket:
        description: How Evo recognises this run
        required: true

permissions:
  contents: read

jobs:
  fix:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Look up the command
        env:
          FIXER: ${{ inputs.fixer }}
        run: |
          python3 - > "$RUNNER_TEMP/fixer.sh" <<'PY'
          import os, yaml
          print(yaml.safe_load(open(".github/evo.yml", "rb"))["fixers"][os.environ["FIXER"]])
          PY
      - uses: actions/checkout@v5
        with:
          ref: ${{ inputs.commit }}
          persist-credentials: false
      # Set up your toolchain here. Use no secret, and save no cache: this job runs a branch's code.
      - name: Run the fixer
        run: |
          bash "$RUNNER_TEMP/fixer.sh" || echo "The fixer exited with $?, as many do when they change a file."
          git add --all
          git diff --cached --binary --no-renames > "$RUNNER_TEMP/fixer.patch"
      - uses: actions/upload-artifact@v4
        with:
          name: evo-fixer
          path: ${{ runner.temp }}/fixer.patch
          retention-days: 1

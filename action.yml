name: Evo
description: Looks for a fix of the check that just failed, and shows it in the job summary. The job stays red.

inputs:
  check:
    description: The command that failed, as in its `run`.
    required: true
  working-directory:
    description: The folder that the check runs in.
    default: .
  token:
    description: Reads the evolution branch and recent history. The check never sees it.
    default: ${{ github.token }}

outputs:
  artifact:
    description: The name of the uploaded fix. Empty if none was found.
    value: ${{ steps.fix.outputs.artifact }}
  patch:
    description: The path of the fix, for `git apply`. Empty if none was found.
    value: ${{ steps.fix.outputs.patch }}

# Trouble here ends in a warning. An error would be read as a second failure of the job.
runs:
  using: composite
  steps:
    - id: python
      if: runner.os != 'Windows'
      uses: actions/setup-python@v6
      with:
        python-version: "3.11"
        update-environment: false

    - id: install
      name: Install Evo, apart from the project's environment
      if: runner.os != 'Windows'
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        cd "$RUNNER_TEMP"
        install() {
          "$PYTHON" -I -m venv evo &&
            evo/bin/python -I -m pip install --quiet --no-compile --disable-pip-version-check \
              --constraint "$GITHUB_ACTION_PATH/requirements.txt" "$GITHUB_ACTION_PATH"
        }
        if [ -x evo/bin/evo ] || install; then
          echo "python=$RUNNER_TEMP/evo/bin/python" >>"$GITHUB_OUTPUT"
        else
          echo "::warning::Evo could not be installed."
        fi

    - name: Fetch the genes, and enough history to tell what this branch has changed
      if: steps.install.outputs.python
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        TOKEN: ${{ inputs.token }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch || github.ref_name }}
      run: |
        # The empty value drops the header that actions/checkout may have left, since GitHub refuses two.
        header="http.$GITHUB_SERVER_URL/.extraheader"
        export GIT_CONFIG_COUNT=2 GIT_CONFIG_KEY_0="$header" GIT_CONFIG_KEY_1="$header" GIT_CONFIG_VALUE_0=
        export GIT_CONFIG_VALUE_1="Authorization: Basic $(printf 'x-access-token:%s' "$TOKEN" | base64 | tr -d '\n')"
        fetch() {
          local depth=$1 shallow
          shift
          shallow=$(git rev-parse --is-shallow-repository) || return
          if [ "$shallow" = true ]; then set -- "--depth=$depth" "$@"; fi
          git fetch --quiet --no-tags --no-recurse-submodules "$@"
        }
        fetch_all() {
          fetch 50 origin "$(git rev-parse HEAD)" "+refs/heads/$DEFAULT_BRANCH:refs/remotes/origin/$DEFAULT_BRANCH" &&
            git remote set-head origin "$DEFAULT_BRANCH" &&
            genes=$(git ls-remote origin refs/heads/evolution) &&
            { [ -z "$genes" ] || fetch 1 origin +refs/heads/evolution:refs/remotes/origin/evolution; }
        }
        fetch_all 2>/dev/null || echo "::warning::Evo could not fetch from origin, and goes on without its genes."

    - id: fix
      name: Look for a fix
      if: steps.install.outputs.python
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        EVO_PYTHON: ${{ steps.install.outputs.python }}
        EVO_CHECK: ${{ inputs.check }}
      run: |
        code=0
        EVO_HOME="$RUNNER_TEMP/evo-home" "$EVO_PYTHON" -I -m bot action --check "$EVO_CHECK" || code=$?
        if [ "$code" -gt 1 ]; then echo "::warning::Evo stopped early. The line above says why."; fi

    - if: steps.fix.outputs.artifact
      uses: actions/upload-artifact@v4
      with:
        name: ${{ steps.fix.outputs.artifact }}
        path: ${{ steps.fix.outputs.folder }}
        retention-days: 7

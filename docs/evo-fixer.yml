# Copy this file to .github/workflows/evo-fixer.yml. Evo starts it with the name of a tool, never with a
# command, and takes the diff back through its gate.
name: Evo fixer
run-name: Evo fixer ${{ inputs.ticket }}

on:
  workflow_dispatch:
    inputs:
      fixer: {description: A tool below or a declared fixer, required: true}
      commit: {description: The commit to fix, required: true}
      ticket: {description: How Evo finds this run, required: true}
      folder: {description: Where a tool runs}
      arguments: {description: Its options and files as JSON}
      version: {description: Its pinned version}

permissions:
  contents: read

jobs:
  fix:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    env:
      FIXER: ${{ inputs.fixer }}
      FOLDER: ${{ inputs.folder }}
      ARGUMENTS: ${{ inputs.arguments }}
      VERSION: ${{ inputs.version }}
    steps:
      - name: Look up the command
        env:
          TOKEN: ${{ github.token }}
        run: |
          python3 - > "$RUNNER_TEMP/fixer.sh" <<'PY'
          import json, shlex, yaml
          from os import environ as env
          from urllib.request import HTTPError, Request, urlopen

          TOOLS = {
            'uv-lock': 'uv lock',
            'poetry-lock': 'poetry lock $(poetry lock --help | grep -o -m1 -e --no-update)',
            'npm-lock': 'npm install --package-lock-only --ignore-scripts --no-audit',
            'pnpm-lock': 'pnpm install --lockfile-only --no-frozen-lockfile --ignore-scripts',
            'cargo-lock': 'cargo update --workspace',
            'go-mod': 'go mod tidy',
            'pre-commit': 'pre-commit run "$@"',
            'ruff-check': 'ruff check --fix --no-unsafe-fixes --force-exclude "$@"',
            'eslint': 'eslint --fix "$@"',
            'biome-lint': 'biome lint --write "$@"',
            'biome-imports': 'biome check --write --formatter-enabled=false --linter-enabled=false "$@"',
            'clippy': 'cargo clippy --fix --allow-dirty --allow-staged --all-targets',
            'codespell': 'codespell --write-changes "$@"',
            'isort': 'isort "$@"',
            'black': 'black "$@"',
            'ruff-format': 'ruff format --force-exclude "$@"',
            'prettier': 'prettier --write --ignore-unknown "$@"',
            'biome-format': 'biome format --write "$@"',
            'gofmt': 'gofmt -w "$@"',
            'rustfmt': 'cargo fmt --all',
            'clang-format': 'clang-format -i "$@"',
          }

          def fixers(repo):
              headers = {"Accept": "application/vnd.github.raw", "Authorization": "Bearer " + env["TOKEN"]}
              for file in "evo.yml", "evo.yaml":
                  url = f"{env['GITHUB_API_URL']}/repos/{repo}/contents/.github/{file}"
                  try:
                      return (yaml.safe_load(urlopen(Request(url, None, headers))) or {}).get("fixers") or {}
                  except HTTPError as error:
                      if error.code != 404:
                          raise
              return {}

          name, repo = env["FIXER"], env["GITHUB_REPOSITORY"]
          declared = fixers(repo).get(name) or fixers(repo.split("/")[0] + "/.github").get(name)
          if not declared:
              print('cd "./$FOLDER" || exit; set --', shlex.join(json.loads(env["ARGUMENTS"] or "[]")))
              print("install_tool", TOOLS[name].split()[0])
          print(declared or TOOLS[name])
          PY
      - uses: actions/checkout@v5
        with:
          ref: ${{ inputs.commit }}
          persist-credentials: false
      # Set up your toolchain here. Use no secret, and save no cache: this job runs a branch's code.
      - name: Run the fixer
        run: |
          install_packages() {
            until [ -f package-lock.json -o -f pnpm-lock.yaml -o -f yarn.lock -o -e .git ]; do cd ..; done
            if [ -d node_modules ]; then return
            elif [ -f pnpm-lock.yaml ]; then npx -y pnpm@10 install --no-frozen-lockfile --ignore-scripts
            elif [ -f yarn.lock ]; then npx -y corepack yarn install
            elif [ -f package-lock.json ]; then npm ci --ignore-scripts
            else cd "$GITHUB_WORKSPACE/$FOLDER" && npm install --ignore-scripts --no-package-lock
            fi
          }
          install_tool() {
            kit=$RUNNER_TEMP/kit
            PATH=$kit/bin:$PATH
            case $1 in prettier|eslint|biome)
              (install_packages)
              PATH=$(npm exec -c 'echo "$PATH"')
            esac
            "$1" --version 2>/dev/null | grep -F "$VERSION" || case $1 in
              go|gofmt|cargo|npm) ;;
              prettier|eslint|pnpm|biome) npm i -g --prefix "$kit" "${1/biome/@biomejs/biome}@${VERSION:-*}" ;;
              *) python3 -m venv "$kit" && "$kit/bin/pip" install "$1${VERSION:+==$VERSION.*}" ;;
            esac
            hash -r
          }
          (set +e; . "$RUNNER_TEMP/fixer.sh") || echo "The fixer exited with $?, as many do after a fix."
          git add --all -- . ':!*node_modules/*'
          git diff --cached --binary --no-renames > "$RUNNER_TEMP/fixer.patch"
      # On GitHub Enterprise Server, use v3.
      - uses: actions/upload-artifact@v4
        with:
          name: evo-fixer
          path: ${{ runner.temp }}/fixer.patch
          retention-days: 1

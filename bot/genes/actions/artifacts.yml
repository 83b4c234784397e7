summary: Use version 4 of the artifact actions
reason: GitHub retired versions 1 to 3. Uploads and downloads move together, since the versions cannot read each other's.
signals:
  - deprecated version of `actions/(up|down)load-artifact
  - Missing download info for actions/(up|down)load-artifact@v[123]
rules:
  - text: (?m)(actions/(?:up|down)load-artifact@)v[123](?:\.\d+)*(["'\s]|$)
    to: \1v4\2
    files: [/.github/, action.yml, action.yaml]
  - text: (?m)(actions/upload-pages-artifact@)v[012](?:\.\d+)*(["'\s]|$)
    to: \1v3\2
    files: [/.github/]
  - text: (?m)(actions/deploy-pages@)v[123](?:\.\d+)*(["'\s]|$)
    to: \1v4\2
    files: [/.github/]
examples:
  - log: |
      Error: This request has been automatically failed because it uses a deprecated version of `actions/upload-artifact: v3`.
    file: .github/workflows/ci.yml
    before: |
      jobs:
        build:
          steps:
            - uses: actions/upload-artifact@v3
            - uses: actions/download-artifact@v3.0.2
    after: |
      jobs:
        build:
          steps:
            - uses: actions/upload-artifact@v4
            - uses: actions/download-artifact@v4

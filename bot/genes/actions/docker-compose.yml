summary: Call docker compose
reason: GitHub's runners no longer have `docker-compose`. Docker's plugin takes the same commands.
signals:
  - "docker-compose: (command )?not found"
rules:
  - text: (?m)((?:^[ \t]*|\brun:[ \t]+|&& |; )(?:sudo )?)docker-compose( +[-a-z])
    to: \1docker compose\2
    files: [/.github/workflows/, /.github/actions/]
examples:
  - log: |
      /home/runner/work/_temp/step.sh: line 1: docker-compose: command not found
    file: .github/workflows/ci.yml
    before: |
      jobs:
        build:
          steps:
            - run: docker-compose -f docker-compose.ci.yml up -d
    after: |
      jobs:
        build:
          steps:
            - run: docker compose -f docker-compose.ci.yml up -d

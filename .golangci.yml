version: "2"
linters:
  default: standard
  enable:
    - errorlint
    - unconvert
    - wastedassign
  exclusions:
    paths:
      - node_modules
formatters:
  enable:
    - gofmt
issues:
  max-issues-per-linter: 0
  max-same-issues: 0

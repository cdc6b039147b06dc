version: "2"
linters:
  default: standard
  enable:
    - errorlint
    - misspell
    - unconvert
  settings:
    errcheck:
      # A bufio.Writer keeps its first error until Flush, which is checked.
      exclude-functions:
        - (*bufio.Writer).Write
        - (*bufio.Writer).WriteString
        - (*bufio.Writer).WriteByte
  exclusions:
    presets:
      - std-error-handling
formatters:
  enable:
    - gofmt

- id: memroute-check
  name: memroute check
  description: Name conflict markers, credentials and misread lines in .memory/
  entry: memroute check --scope project
  language: python
  files: (^|/)\.memory/
  pass_filenames: false
- id: memroute-audit
  name: memroute audit
  description: Name the memories and rule-file lines that this commit outdates
  entry: memroute audit
  args: [--since, HEAD]
  language: python
  always_run: true
  pass_filenames: false

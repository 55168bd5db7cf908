- id: kb-check
  name: kb check
  description: Refuse a commit that would break the lessons, the decisions or their pointers.
  entry: kb check --staged
  language: python
  # It reads the index itself, and a deleted record is never passed as a file name.
  pass_filenames: false
  always_run: true
  stages: [pre-commit]

- id: kb-check
  name: kb check
  description: Refuse a commit that would break the lessons, the decisions or their pointers.
  entry: kb check --under-pre-commit
  language: python
  # It reads the index itself, and a deleted record is never passed as a file name.
  pass_filenames: false
  always_run: true
  # Otherwise a hook that passes is not heard: neither its warnings, nor the news of the inbox.
  verbose: true
  stages: [pre-commit]

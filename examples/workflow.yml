# Save as .github/workflows/kb.yml, with the address of your copy of compound-kb in the last step.
name: Knowledge review

on: [pull_request, merge_group]

permissions:
  contents: read
  pull-requests: write # for the comment alone

# Two runs at once could each create a comment.
concurrency:
  group: kb-${{ github.ref }}
  cancel-in-progress: true

jobs:
  review:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the merge base must be in the clone
          persist-credentials: false
      - uses: OWNER/compound-kb@COMMIT
        with:
          comment: true

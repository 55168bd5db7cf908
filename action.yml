name: kb review
description: Check a repository's lessons, and show what a pull request adds to them or touches.
branding:
  icon: book-open
  color: gray-dark

inputs:
  base:
    description: The revision to compare with. The default is the branch that the pull request is for.
    default: ""
  comment:
    description: "`true` keeps one comment on the pull request up to date. It needs `pull-requests: write`."
    default: "false"

# The checkout may be a stranger's, so every step runs outside it, and Python runs isolated (-I).
# Values reach the scripts as variables, never as script text.
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0
      with:
        python-version: "3.11"
        update-environment: false

    - id: install
      name: Install kb
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        PYTHONPATH: ""
      run: |
        venv=$(mktemp -d "$RUNNER_TEMP/kb.XXXXXX")
        "$PYTHON" -I -m venv "$venv"
        if [ "$RUNNER_OS" = Windows ]; then python=$venv/Scripts/python; else python=$venv/bin/python; fi
        "$python" -I -m pip install --quiet --no-compile --disable-pip-version-check "$GITHUB_ACTION_PATH"
        echo "python=$python" >> "$GITHUB_OUTPUT"

    - id: review
      name: Check and review
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        PYTHONPATH: ""
        KB_BASE: ${{ inputs.base }}
        KB_COMMENT: ${{ inputs.comment }}
        KB_PULL_REQUEST: ${{ github.event.pull_request.number }}
        KB_TOKEN: ${{ github.token }}
      run: |
        "$PYTHON" -I -X utf8 -m compound_kb.cli.action 2>&1

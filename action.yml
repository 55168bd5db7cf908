name: kb review
description: Check a repository's lessons, and show what a pull request adds to them or touches.
branding:
  icon: book-open
  color: gray-dark

inputs:
  base:
    description: The revision to compare with. The default is the base of the pull request or of the merge group.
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
        # Outside GitHub's own images, this Python does not find its library unaided.
        libraries=${PYTHON%/*/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
        export LD_LIBRARY_PATH=$libraries
        venv=$(mktemp -d "$RUNNER_TEMP/kb.XXXXXX")
        "$PYTHON" -I -m venv "$venv"
        if [ "$RUNNER_OS" = Windows ]; then python=$venv/Scripts/python; else python=$venv/bin/python; fi
        "$python" -I -m pip install --quiet --no-compile --disable-pip-version-check "$GITHUB_ACTION_PATH"
        echo "python=$python" >> "$GITHUB_OUTPUT"
        echo "libraries=$libraries" >> "$GITHUB_OUTPUT"

    - id: review
      name: Check and review
      shell: bash
      working-directory: ${{ runner.temp }}
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        PYTHONPATH: ""
        LD_LIBRARY_PATH: ${{ steps.install.outputs.libraries }}
        KB_BASE: ${{ inputs.base }}
        KB_MERGE_GROUP_BASE: ${{ github.event.merge_group.base_sha }}
        KB_DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        KB_COMMENT: ${{ inputs.comment }}
        KB_PULL_REQUEST: ${{ github.event.pull_request.number }}
        KB_TOKEN: ${{ github.token }}
      run: |
        # In a container the checkout belongs to another user, and git would refuse to read it.
        next=${GIT_CONFIG_COUNT:-0}
        export "GIT_CONFIG_KEY_$next=safe.directory" "GIT_CONFIG_VALUE_$next=$GITHUB_WORKSPACE"
        export GIT_CONFIG_COUNT=$((next + 1))
        "$PYTHON" -I -X utf8 -m compound_kb.cli.action 2>&1

#!/usr/bin/env bash
# Times kb beside bare Python and its peers, and prints the table of docs/benchmark.md. See --help.
set -euo pipefail
source "$(dirname "$0")/venv.sh"
ensure_venv
PYTHONPATH="$project/tools" exec "$venv/bin/python" -m benchmark "$@"

# shellcheck shell=bash
# source environment.sh FOLDER REQUIREMENT: go to the checkout, and activate a virtual environment that has
# the requirement. It is made, or brought up to date, only when pyproject.toml has changed.
cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
if ! cmp -s pyproject.toml "$1/installed.toml"; then
  echo "Installing into $1..." >&2
  "${PYTHON:-python3}" -m venv "$1"
  "$1/bin/python" -m pip install --quiet --editable "$2"
  cp pyproject.toml "$1/installed.toml"
fi
PATH="$PWD/$1/bin:$PATH"

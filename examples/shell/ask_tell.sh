#!/bin/sh
# Minimizes Booth's function with `natgrad ask` and `natgrad tell`.
# shellcheck disable=SC2154 # `ask` prints the assignments to trial_id, param_x and param_y.
set -eu

booth() {
  awk -v x="$1" -v y="$2" 'BEGIN { printf "%.17g", (x + 2 * y - 7) ^ 2 + (2 * x + y - 5) ^ 2 }'
}

natgrad create "$(dirname "$0")/booth.toml" >/dev/null
while true; do
  trial=$(natgrad ask booth-shell) || case $? in
    6) break ;; # The session has stopped.
    *) exit 1 ;;
  esac
  eval "$trial"
  natgrad tell booth-shell "$trial_id" "$(LC_ALL=C booth "$param_x" "$param_y")"
done
natgrad show booth-shell

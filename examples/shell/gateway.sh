#!/usr/bin/env bash
# Minimizes Booth's function over the HTTP gateway, with curl and jq.
set -euo pipefail

id=booth-curl

# Calls the path $1, with curl's other arguments. The token stays out of the list of processes.
call() {
  local answer
  answer=$(curl --silent --show-error --fail-with-body "${NATGRAD_URL:-http://127.0.0.1:7071}/v1/$1" \
    --header @<(echo "${NATGRAD_TOKEN:+Authorization: Bearer $NATGRAD_TOKEN}") "${@:2}") ||
    { echo "$answer" >&2 && return 1; }
  echo "$answer"
}

call sessions --json '{"id": "'$id'", "budget": {"maxEvaluations": 60}, "spec": {"parameters": [
  {"name": "x", "real": {"lower": -10, "upper": 10}},
  {"name": "y", "real": {"lower": -10, "upper": 10}}]}}' >/dev/null

request='{}'
while true; do
  answer=$(call "sessions/$id:tellAndAsk" --json "$request")
  delay=$(jq -r 'if .progress.state == "SESSION_STATE_STOPPED" then "" else .retryDelay // 0 end' <<<"$answer")
  [[ $delay ]] || break
  sleep "$delay"
  request=$(jq 'def booth(x; y): pow(x + 2 * y - 7; 2) + pow(2 * x + y - 5; 2);
    {results: [.trials[] | {trialId: .id, ticket, value: booth(.params.x.real; .params.y.real)}]}' \
    <<<"$answer")
done

call "sessions/$id" | jq -r '.bestTrial | "best \(.value) at x=\(.params.x.real) y=\(.params.y.real)"'

#!/bin/sh
# A scheduler for tests, with its state in $NOTES/queue:
#   small_scheduler.sh submit SCRIPT [NAME] | poll | cancel ID
# No job starts while the file `hold` exists. The files before-COMMAND and after-COMMAND are read as
# shell text, for a test to bring in faults.
cd "$NOTES/queue" || exit 1
hook() {
  file=$1
  shift
  # shellcheck disable=SC1090
  [ ! -e "$file" ] || . "./$file"
}

echo "$@" >>calls
hook "before-$1" "$@"
case $1 in
submit)
  echo "$2" >>submitted
  id=$(wc -l <submitted).test
  echo "$id ${3-}" >"job-$id"
  setsid "$0" execute "$id" "$2" </dev/null >/dev/null 2>&1 &
  hook accepted
  echo "Job <$id> is submitted."
  ;;
execute)
  while [ -e hold ] && [ -e "job-$2" ]; do sleep 0.05; done
  [ -e "job-$2" ] || exit
  # shellcheck disable=SC2016
  setsid sh -c 'echo $$ >"group-$1"; exec "$2"' sh "$2" "$3"
  rm -f "group-$2" "job-$2"
  ;;
poll) cat job-* 2>/dev/null ;;
cancel) if [ -e "group-$2" ]; then kill -s TERM -- "-$(cat "group-$2")"; else rm "job-$2"; fi ;;
esac
hook "after-$1" "$@"
exit 0

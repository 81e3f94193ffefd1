#!/bin/sh
# Makes the database's password and the operator's token, unless they exist.
set -eu
cd "$(dirname "$0")"
umask 077

random() { od -An -N24 -tx1 /dev/urandom | tr -d ' \n'; }

grep -qs '^POSTGRES_PASSWORD=' .env || printf '\nPOSTGRES_PASSWORD=%s\n' "$(random)" >>.env
mkdir -p secrets
[ -e secrets/tokens ] || printf '%s\n' "$(random)" >secrets/tokens
# The containers' user must read the file. Its folder keeps this machine's other users out.
chmod 700 secrets
chmod 644 secrets/tokens

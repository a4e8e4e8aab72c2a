# Starts the archive's PostgreSQL, for the chart and for Compose. Its arguments go to the server.
#
# The image's own script sets a password only once, and the volume outlives the Secret. This sets it at every start.
# Lineup's role is no superuser. That is postgres, who can connect only from inside the container.
set -eu
: "${ARCHIVE_PASSWORD:?}"

run_sql() { postgres --single -D "$1" -c exit_on_error=on -c log_min_error_statement=panic postgres >/dev/null; }

if [ ! -e "$PGDATA" ]; then
  # It gets its name only once it is whole, so a kill leaves nothing half made.
  rm -rf "$PGDATA.new"
  initdb -D "$PGDATA.new" --username=postgres --auth-local=trust --auth-host=scram-sha-256 --encoding=UTF8 --locale=C --no-instructions
  echo 'host all all all scram-sha-256' >>"$PGDATA.new/pg_hba.conf"
  printf 'CREATE ROLE lineup LOGIN\nCREATE DATABASE lineup OWNER lineup\n' | run_sql "$PGDATA.new"
  mv "$PGDATA.new" "$PGDATA"
fi
# Some volume drivers open every file to the pod's group, which PostgreSQL refuses.
chmod 700 "$PGDATA"
# After a kill it names process 1, which is now this script, and PostgreSQL would take that for a running server.
rm -f "$PGDATA/postmaster.pid"
printenv ARCHIVE_PASSWORD | sed "s/'/''/g; s/.*/ALTER ROLE lineup PASSWORD '&'/; q" | run_sql "$PGDATA"

# Each of Lineup's processes takes up to 8 connections. A container's /dev/shm is too small for an analyst's parallel query.
exec postgres -k "$PGHOST" -c 'listen_addresses=*' -c max_connections=300 -c dynamic_shared_memory_type=sysv "$@"

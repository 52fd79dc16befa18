#!/bin/sh
# extract.sh TABLE OUT [DATE]: copies a table's rows, or those of one day, without the header.
set -eu
awk -F, -v date="${3:-}" 'NR > 1 && (date == "" || $2 == date)' "$1" >"$2"
echo "extracted $(wc -l <"$2" | tr -d ' ') rows from $1"

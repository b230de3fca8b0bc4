#!/bin/sh
# Stands in for plyforge on the workers: `work DIR --range UNIT ...`. The file $FAULTS/KIND-UNIT
# makes that unit go wrong once; with the suffix .always, every time.
folder=$2 unit=$4
echo "$*" >>"$FAULTS/calls"
strikes() { [ -e "$FAULTS/$1-$unit.always" ] || mv "$FAULTS/$1-$unit" "$FAULTS/struck-$1-$unit" 2>/dev/null; }

case "$*" in *--adapter=broken*) echo "error: cannot open the card" >&2; exit 3 ;; esac
case "$*" in *--adapter=sound*) exec "$PLYFORGE" work "$folder" --range "$unit" --format json ;; esac
if strikes fail; then echo "error: the device was lost" >&2; exit 3; fi
if strikes disagree; then echo "error: backends disagree on perft 2" >&2; exit 3; fi
if strikes kill; then kill -KILL "$PPID"; exit 1; fi
if strikes hang; then echo $$ >"$FAULTS/hanging"; exec sleep 100; fi
"$PLYFORGE" "$@" || exit
if strikes damage; then
    result=$(echo "$folder"/results/*.json)
    sed 's/^    "/    "1/' "$result" >"$folder/damaged" && mv "$folder/damaged" "$result"
fi

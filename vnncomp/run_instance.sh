#!/bin/sh
# Writes sat, unsat, timeout or unknown to RESULT, and exits 0 on each of them.
set -eu
if [ $# -ne 6 ] || [ "$1" != v1 ]; then
	echo "usage: $0 v1 CATEGORY ONNX VNNLIB RESULT SECONDS" >&2
	exit 2
fi
rm -f -- "$5" # an earlier instance's verdict must not pass for this one's
status=0
"${EQTREE:-$(dirname "$0")/eqtree}" verify --result "$5" --timeout "$6" -- "$3" "$4" || status=$?
if [ ! -s "$5" ]; then
	echo error >"$5"
	exit "$status"
fi

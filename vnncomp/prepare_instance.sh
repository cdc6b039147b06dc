#!/bin/sh
# There is nothing to prepare. This fails where eqtree cannot read the network,
# so that the competition skips it.
set -eu
if [ $# -ne 4 ] || [ "$1" != v1 ]; then
	echo "usage: $0 v1 CATEGORY ONNX VNNLIB" >&2
	exit 2
fi
"${EQTREE:-$(dirname "$0")/eqtree}" info -- "$3" >/dev/null

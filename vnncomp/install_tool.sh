#!/bin/sh
# Builds eqtree into this folder. It needs Go, which fetches a newer toolchain by
# itself from version 1.21 on; on Debian and Ubuntu, Go is installed if missing.
set -eu
if [ $# -ne 1 ] || [ "$1" != v1 ]; then
	echo "usage: $0 v1" >&2
	exit 2
fi
cd "$(dirname "$0")/.."
if ! command -v go >/dev/null; then
	as_root=sudo
	[ "$(id -u)" -ne 0 ] || as_root=
	$as_root apt-get update
	$as_root apt-get install -y golang-go
fi
CGO_ENABLED=0 go build -trimpath -o vnncomp/eqtree ./cmd/eqtree

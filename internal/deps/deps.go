//go:build deps

// Package deps pins the modules that packages under construction will import.
package deps

import (
	_ "github.com/go-air/gini"
	_ "github.com/nlpodyssey/gopickle/pickle"
	_ "github.com/spf13/pflag"
	_ "golang.org/x/sys/cpu"
	_ "golang.org/x/term"
	_ "golang.org/x/text/encoding/unicode"
	_ "gonum.org/v1/gonum/optimize/convex/lp"
	_ "gonum.org/v1/plot/plotter"
	_ "google.golang.org/protobuf/encoding/protowire"
)

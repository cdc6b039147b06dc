package main

import (
	_ "embed"
	"errors"
)

// invariantsHelp is the text of `eqtree help invariants`.
//
//go:embed help_invariants.txt
var invariantsHelp string

// withLanguageHint returns the message of err, and points a fault in the invariant language to its help.
func withLanguageHint(err error) string {
	var fault interface{ InInvariantLanguage() bool }
	if errors.As(err, &fault) && fault.InInvariantLanguage() {
		return err.Error() + "\n`eqtree help invariants` shows the language."
	}
	return err.Error()
}

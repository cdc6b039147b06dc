package verify

import (
	"fmt"

	"eqtree/internal/display"
	"eqtree/internal/fault"
	"eqtree/internal/notation"
)

// requireDefined proves that no quotient, root or logarithm in the network is undefined
// anywhere on the domain. Every other search relies on that.
func (s *session) requireDefined() error {
	if s.net.Curved == nil {
		return nil
	}
	for _, hazard := range s.domain.Hazards() {
		result, err := s.find(hazard.Problem, 0)
		switch {
		case err != nil:
			return err
		case result.Point != nil:
			at := display.ExactValues(notation.InputNames(s.spec), result.Point.Values[:s.spec.Inputs])
			return fmt.Errorf("%s in the network is undefined at %s; leave such inputs out of the domain", hazard.Kind.Name(), at)
		case result.Undecided != nil:
			return fault.NoAnswer(fmt.Errorf("%s in the network may be undefined on the domain: %w", hazard.Kind.Name(), result.Undecided))
		}
	}
	return nil
}

package solver

import (
	"context"
	"errors"
	"slices"
	"strings"

	"eqtree/invariants"
)

// Conflict returns assumptions that contradict each other, none of which can be
// left out, or nil if they can all hold. Outputs count as free numbers.
func Conflict(ctx context.Context, spec *invariants.Spec) ([]invariants.Statement, error) {
	return ConflictUnder(spec, func(subset *invariants.Spec) (bool, error) {
		model, err := Solve(ctx, subset, subset.Domain())
		return model != nil, err
	})
}

// ConflictUnder is Conflict for a caller that knows more, such as the network,
// and decides itself whether a spec with some of the assumptions is satisfiable.
func ConflictUnder(spec *invariants.Spec, satisfiable func(*invariants.Spec) (bool, error)) ([]invariants.Statement, error) {
	if ok, err := satisfiable(spec); ok || err != nil {
		return nil, err
	}
	declarations := integerDeclarations(spec)
	kept := make([]int, len(spec.Assumptions))
	for i := range kept {
		kept[i] = i
	}
	// Dropping runs before single lines keeps long files cheap.
	for run := max(len(kept)/2, 1); run > 0; run /= 2 {
		for end := len(kept); end > 0; end -= run {
			rest := slices.Concat(kept[:max(end-run, 0)], kept[end:])
			ok, err := satisfiable(withAssumptions(spec, declarations, rest))
			if err != nil {
				return nil, err
			}
			if !ok {
				kept = rest
			}
		}
	}
	return withAssumptions(spec, declarations, kept).Assumptions, nil
}

// withAssumptions returns the spec with some of its assumptions. A variable's
// range goes with them, and an integer stays one while its declaration does.
func withAssumptions(spec *invariants.Spec, declarations map[int]int, kept []int) *invariants.Spec {
	subset := *spec
	subset.Assumptions, subset.Variables = nil, make([]invariants.Variable, len(spec.Variables))
	for v, variable := range spec.Variables {
		if variable.Definition != nil {
			subset.Variables[v] = variable
		}
	}
	for v, declaration := range declarations {
		if _, keep := slices.BinarySearch(kept, declaration); keep {
			subset.Variables[v] = spec.Variables[v]
		}
	}
	for _, i := range kept {
		subset.Assumptions = append(subset.Assumptions, spec.Assumptions[i])
	}
	return &subset
}

// integerDeclarations returns for each integer the first assumption to mention it.
func integerDeclarations(spec *invariants.Spec) map[int]int {
	// One walk serves them all, as they may share large parts. It meets the node
	// around each assumption right after that assumption's own.
	ends := make([]*invariants.Formula, len(spec.Assumptions))
	for i, a := range spec.Assumptions {
		ends[i] = invariants.And(a.Formula)
	}
	declarations, current := map[int]int{}, 0
	invariants.And(ends...).Walk(func(f *invariants.Formula) {
		if current < len(ends) && f == ends[current] {
			current++
		}
		for _, s := range f.Term.Summands {
			if _, known := declarations[s.Variable]; !known && spec.Variables[s.Variable].Integer {
				declarations[s.Variable] = current
			}
		}
	})
	return declarations
}

// RequireSatisfiable returns an error that lists a Conflict, if there is one.
func RequireSatisfiable(ctx context.Context, spec *invariants.Spec) error {
	conflict, err := Conflict(ctx, spec)
	if conflict == nil {
		return err
	}
	return ConflictError(conflict)
}

// ConflictError returns the error that lists contradictory assumptions.
func ConflictError(conflict []invariants.Statement) error {
	var message strings.Builder
	message.WriteString("the assumptions leave no input; these lines cannot all hold, so relax or remove one:")
	for _, a := range conflict {
		message.WriteString("\n  " + a.Position.String() + ": " + a.Text)
	}
	return errors.New(message.String())
}

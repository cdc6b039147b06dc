package check

import (
	"context"
	"errors"
	"math/big"
	"slices"

	"eqtree/internal/checker/cases"
	"eqtree/internal/checker/mismatch"
	"eqtree/internal/fault"
	"eqtree/internal/pattern"
	"eqtree/internal/treefile"
	"eqtree/invariants"
	"eqtree/network"
)

// A trial runs a tree and a network on single points in exact arithmetic, so that
// a reported failure rests on nothing that found it.
type trial struct {
	file    *treefile.File
	spec    *invariants.Spec
	network *network.Network
	forms   *pattern.Exact
}

// explain describes the leaf in which the proof found a witness.
func explain(ctx context.Context, file *treefile.File, spec *invariants.Spec, witness *cases.Witness) (*Failure, error) {
	failure, err := trial{file, spec, file.Network, pattern.NewExact(file.Network)}.around(ctx, witness)
	if failure == nil && err == nil {
		err = fault.NoAnswer(errors.New("the checker could not confirm the differing input that it found; please report this as a bug"))
	}
	return failure, err
}

// around returns the failure at the witness, if there is one, moved to the
// shortest decimals nearby that fail in the same leaf.
func (t trial) around(ctx context.Context, witness *cases.Witness) (*Failure, error) {
	failure, skipped, err := t.at(witness.Values, witness.Bools)
	if failure == nil {
		return nil, err
	}
	for digits := 0; digits < 20 && ctx.Err() == nil; digits++ {
		rounded := make([]*big.Rat, len(witness.Values))
		for v, x := range witness.Values {
			rounded[v] = x
			if !t.spec.Variables[v].Integer {
				rounded[v], _ = new(big.Rat).SetString(new(big.Float).SetPrec(128).SetRat(x).Text('e', digits))
			}
		}
		if shorter, _, _ := t.at(rounded, witness.Bools); shorter != nil && slices.Equal(shorter.Path, failure.Path) {
			failure = shorter
			break
		}
	}
	for _, ref := range skipped {
		// The failure stands, and is reported even if time has run out.
		leaves, _, err := measure(context.WithoutCancel(ctx), t.file, ref)
		if err != nil {
			return nil, err
		}
		failure.Leaf += leaves
	}
	return failure, nil
}

// at returns a failure if the values satisfy the assumptions and the answers
// differ, along with the then branches that the point passes by.
func (t trial) at(values []*big.Rat, bools []bool) (failure *Failure, skipped []treefile.Ref, err error) {
	x := values[:t.spec.Inputs]
	failure = &Failure{Input: x, Tree: Answer{Action: -1}, Network: answerOf(t.network, x)}
	values = slices.Clone(values)
	copy(values[t.spec.Raw(0):], failure.Network.Raw)
	if !t.inDomain(values, bools) {
		return nil, nil, nil
	}
	for ref := t.file.Root; ; {
		node, err := t.file.Node(ref)
		if err != nil {
			return nil, nil, err
		}
		if node.IsLeaf() {
			if failure.Tree = t.leaf(ref, node, x); failure.Tree.agrees(failure.Network) {
				return nil, nil, nil
			}
			return failure, skipped, nil
		}
		then := t.holds(ref, node, x)
		if failure.Path, ref = append(failure.Path, then), node.Then; !then {
			skipped, ref = append(skipped, node.Then), node.Else
		}
	}
}

func (t trial) inDomain(values []*big.Rat, bools []bool) bool {
	for v, variable := range t.spec.Variables {
		if variable.Integer && !values[v].IsInt() {
			return false
		}
	}
	return t.spec.Domain().Holds(values, bools)
}

func (t trial) holds(ref treefile.Ref, rule treefile.Node, x []*big.Rat) bool {
	if rule.Kind == treefile.ScoreRule {
		return t.forms.Lead(ref.Signs, rule.Index, rule.Other).Eval(x).Sign() > 0
	}
	return t.forms.Unit(ref.Signs, rule.Index).Eval(x).Sign() > 0
}

func (t trial) leaf(ref treefile.Ref, leaf treefile.Node, x []*big.Rat) Answer {
	if leaf.Kind == treefile.ActionLeaf {
		return Answer{Action: leaf.Index}
	}
	answer := Answer{Action: -1}
	for i := range t.spec.Outputs {
		answer.Raw = append(answer.Raw, t.forms.Output(ref.Signs, i).Eval(x))
	}
	return answer
}

func answerOf(net *network.Network, x []*big.Rat) Answer {
	answer := Answer{Action: -1, Raw: net.RawExact(x)}
	if net.Final == network.Argmax {
		answer.Action = slices.Index(answer.Raw, slices.MaxFunc(answer.Raw, (*big.Rat).Cmp))
	}
	return answer
}

func (a Answer) agrees(b Answer) bool {
	return a.Action == b.Action && (a.Action >= 0 || slices.EqualFunc(a.Raw, b.Raw, func(x, y *big.Rat) bool { return x.Cmp(y) == 0 }))
}

// compareModel returns a failure unless the tree holds that very network. It tries
// one point of the domain for a differing answer.
func compareModel(ctx context.Context, file *treefile.File, spec *invariants.Spec, model *network.Network) (*Failure, error) {
	if err := model.Validate(); err != nil {
		return nil, err
	}
	held := file.Network
	difference := mismatch.Networks(held, model)
	if difference == "" {
		return nil, nil
	}
	if model.Inputs() == held.Inputs() && model.Outputs() == held.Outputs() && model.Final == held.Final {
		d := newDomain(spec, held)
		if witness, _ := d.NewSearch(ctx).Find(d.Hull, nil); witness != nil {
			failure, err := trial{file, spec, model, pattern.NewExact(held)}.around(ctx, witness)
			if failure != nil {
				failure.Mismatch = difference
			}
			if failure != nil || err != nil {
				return failure, err
			}
		}
	}
	return &Failure{Mismatch: difference}, nil
}

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"eqtree"
	"eqtree/internal/display"
	"eqtree/internal/notation"
	"eqtree/invariants"
	"eqtree/tree/draw"
	"eqtree/verify"
)

// chooseAsserts takes those about one decision, and tells of the others.
func (p *plotFlags) chooseAsserts(in *invocation, spec *invariants.Spec) error {
	if p.noAsserts {
		return nil
	}
	chosen := *spec
	chosen.Asserts = nil
	for _, a := range spec.Asserts {
		obstacle := ""
		if a.Temporal != nil {
			obstacle = "is about runs, so only plot --steps draws it"
		} else if strings.Contains(a.Text, "other(") {
			obstacle = "is about two networks, which plot does not draw; verify --against decides it"
		}
		switch {
		case obstacle == "":
			chosen.Asserts = append(chosen.Asserts, a)
		case isFromFlag(a):
			return fmt.Errorf("--assert: %s %s", a.Text, obstacle)
		default:
			in.warn(fmt.Sprintf("%s: this assert %s", a.Position, obstacle))
		}
	}
	if chosen.Asserts == nil {
		return nil
	}
	options := &draw.AssertOptions{Spec: &chosen, Workers: verifyOptions(in).Workers}
	if _, limited := in.ctx.Deadline(); !limited {
		options.Patience = verdictPatience
	}
	for i, a := range chosen.Asserts {
		if isFromFlag(a) {
			options.Aim = append(options.Aim, i)
		}
	}
	if files := slices.Clone(in.files); in.options.Fix != "" {
		options.Unfixed = func(ctx context.Context) (*invariants.Spec, error) { return unfixed(ctx, in, files, chosen.Asserts) }
	}
	p.options.Asserts = options
	return nil
}

func isFromFlag(a invariants.Statement) bool { return strings.HasPrefix(a.Position.File, "--assert") }

// unfixed reads the source again without --fix, and keeps the chosen asserts. A pipe among its files would be empty by now.
func unfixed(ctx context.Context, in *invocation, files []inputFile, chosen []invariants.Statement) (*invariants.Spec, error) {
	for _, file := range files {
		if info, err := os.Stat(file.Path); err != nil || !info.Mode().IsRegular() && !info.IsDir() {
			return nil, fmt.Errorf("%s cannot be read again without --fix; verify decides the whole domain", file.Path)
		}
	}
	options := in.optionsWith(in.args[1:])
	options.Fix, options.Warn = "", func(string) {}
	policy, err := eqtree.Load(ctx, in.args[0], options)
	if err != nil {
		return nil, err
	}
	defer policy.Close()
	spec := *policy.Spec()
	spec.Asserts = slices.DeleteFunc(slices.Clone(spec.Asserts), func(a invariants.Statement) bool {
		return !slices.ContainsFunc(chosen, func(c invariants.Statement) bool { return c.Position == a.Position && c.Text == a.Text })
	})
	if len(spec.Asserts) != len(chosen) {
		return nil, errors.New("the asserts changed while they were drawn")
	}
	return &spec, nil
}

// A plotAssert is an assert's result on the whole domain and on the slice, and how its shading was made.
type plotAssert struct {
	verifyAssert
	Slice   verify.Verdict `json:"slice"`
	Fix     string         `json:"fix,omitempty"`
	Sampled bool           `json:"sampled"`
}

// judged returns the results for the report, and passes on the verifier's warnings.
func (p *plotFlags) judged(in *invocation, judged *draw.Judged) []plotAssert {
	asserts := []plotAssert{}
	if judged == nil {
		return asserts
	}
	for _, message := range judged.Slice.Warnings {
		in.warn(message)
	}
	for _, note := range judged.Slice.Assumed {
		in.warn(notation.Assumed + note)
	}
	for i, a := range newVerifyReport(p.options.Asserts.Spec, judged.Domain, 0).Asserts {
		asserts = append(asserts, plotAssert{a, judged.Slice.Results[i].Verdict, judged.Fix[i], judged.Sampled[i]})
	}
	return asserts
}

// printJudged begins each line with the verdict on the whole domain.
func (p *plotFlags) printJudged(in *invocation, judged *draw.Judged, asserts []plotAssert) {
	for i, a := range asserts {
		spec, result := p.options.Asserts.Spec, judged.Domain.Results[i]
		label, text := verdictLine(spec.Asserts[i], result)
		if judged.Partial {
			text += "   (" + a.extent() + ")"
		}
		if a.Sampled {
			text += "   (hatched from samples)"
		}
		if in.field(label, text); a.Reason != "" {
			in.field("  reason", a.Reason)
		}
		if result.Counterexample != nil && a.Slice != verify.Violated {
			in.field("  input", display.ExactValues(notation.InputNames(spec), result.Counterexample.Inputs))
		}
		if a.Fix != "" {
			in.field("  see it", "--fix "+a.Fix)
		}
	}
}

// extent says where the verdict applies, for a picture that is only a slice.
func (a plotAssert) extent() string {
	switch {
	case a.Verdict == verify.Holds:
		return "on the whole domain, not only this slice"
	case a.Slice == verify.Violated:
		return "on this slice"
	case a.Verdict == verify.Violated && a.Slice == verify.Holds:
		return "off this slice; the picture does not show it"
	case a.Verdict == verify.Violated:
		return "on the whole domain; not decided on this slice"
	case a.Slice == verify.Holds:
		return "not decided on the whole domain; proved only on this slice"
	}
	return "not decided on the whole domain, nor on this slice"
}

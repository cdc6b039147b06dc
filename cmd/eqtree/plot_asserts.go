package main

import (
	"fmt"
	"strings"
	"time"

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
		case strings.HasPrefix(a.Position.File, "--assert"):
			return fmt.Errorf("--assert: %s %s", a.Text, obstacle)
		default:
			in.warn(fmt.Sprintf("%s: this assert %s", a.Position, obstacle))
		}
	}
	if chosen.Asserts != nil {
		p.options.Asserts = &draw.AssertOptions{Spec: &chosen, Patience: verdictPatience, Workers: verifyOptions(in).Workers}
		if deadline, limited := in.ctx.Deadline(); limited {
			p.options.Asserts.Patience = max(time.Millisecond, time.Until(deadline)/2)
		}
	}
	return nil
}

// A plotAssert is an assert's result on the slice, and how its shading was made.
type plotAssert struct {
	verifyAssert
	Sampled bool `json:"sampled"`
}

// judged returns the results for the report, and passes on the verifier's warnings.
func (p *plotFlags) judged(in *invocation, judged *draw.Judged) []plotAssert {
	asserts := []plotAssert{}
	if judged == nil {
		return asserts
	}
	for _, message := range judged.Report.Warnings {
		in.warn(message)
	}
	for _, note := range judged.Report.Assumed {
		in.warn(notation.Assumed + note)
	}
	for i, a := range newVerifyReport(p.options.Asserts.Spec, judged.Report, 0).Asserts {
		asserts = append(asserts, plotAssert{a, judged.Sampled[i]})
	}
	return asserts
}

func (p *plotFlags) printJudged(in *invocation, judged *draw.Judged, asserts []plotAssert) {
	for i, a := range asserts {
		label, text := verdictLine(p.options.Asserts.Spec.Asserts[i], judged.Report.Results[i])
		switch {
		case a.Verdict == verify.Holds:
			text += "   (within the picture)"
		case a.Sampled:
			text += "   (hatched from samples)"
		}
		if in.field(label, text); a.Reason != "" {
			in.field("  reason", a.Reason)
		}
	}
}

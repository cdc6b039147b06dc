package eqtree

import (
	"cmp"
	"errors"
	"fmt"

	"eqtree/internal/expr"
	"eqtree/internal/stream"
	"eqtree/internal/treefile"
	"eqtree/network"
	"eqtree/tree"
	"eqtree/verify"
)

// readAgainst gives a policy the network that other(...) means. It closes the policy on an error.
func (l *loader) readAgainst(p *Policy) (err error) {
	if l.Against == "" && l.AgainstNormalize != "" {
		err = errors.New("--against-normalize needs --against")
	} else if l.Against != "" {
		if p.against, err = l.openAgainst(p); err == nil {
			err = cmp.Or(expr.Comparable(p.model.Network, p.against.model.Network), p.refuseScores(p.spec, p.spec.Asserts...))
		}
	}
	if err != nil {
		p.Close()
	}
	return err
}

func (l *loader) openAgainst(p *Policy) (*Policy, error) {
	start, err := stream.Start(l.Against)
	if err != nil {
		return nil, err
	}
	if treefile.IsTree(start) {
		if flag := firstFlag(l.Read); l.AgainstNormalize != "" {
			return nil, fmt.Errorf("%s is a tree, whose network is settled; give it its normalisation when you build it", l.Against)
		} else if flag != "" && p.tree != nil {
			return nil, fmt.Errorf("%s and %s are trees, whose networks are settled; give %s when you build them", p.path, l.Against, flag)
		}
		return l.openTree(l.Against, func(*Policy) error { return nil })
	}
	switch {
	case l.AgainstNormalize == "none":
		l.Read.Normalize = ""
	case l.AgainstNormalize != "":
		l.Read.Normalize = l.AgainstNormalize
	case l.Read.Normalize != "" && p.tree == nil:
		l.assume(fmt.Sprintf("%s is normalised by %s too; --against-normalize gives it a file of its own, or none", l.Against, l.Read.Normalize))
	}
	model, err := l.readModel(l.Against)
	if err != nil {
		return nil, err
	}
	if p.model.Network.Final == network.Argmax {
		if err := chooseByArgmax(model.Network); err != nil {
			return nil, fmt.Errorf("%s: %w", l.Against, err)
		}
	}
	return &Policy{path: l.Against, model: model}, nil
}

// domainOfAgainst returns the text of the other policy's domain, if a model is to have that.
func (l *loader) domainOfAgainst(model *network.Model) (string, error) {
	if !l.AgainstDomain || l.Against == "" {
		return "", nil
	}
	if start, err := stream.Start(l.Against); err != nil || !treefile.IsTree(start) {
		return "", err
	}
	t, err := tree.Open(l.Against)
	if err != nil {
		return "", err
	}
	defer t.Close()
	if net := t.Network(); net.Final == network.Argmax {
		_ = chooseByArgmax(model.Network) // a refusal shows as a mismatch
	}
	return t.Spec().Text, expr.Comparable(model.Network, t.Network())
}

// withAgainst returns the options with the policy's other network, unless they have one.
func (p *Policy) withAgainst(options verify.Options) verify.Options {
	if options.Against == nil && p.against != nil {
		options.Against = p.against.model.Network
	}
	return options
}

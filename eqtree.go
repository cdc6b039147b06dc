// Package eqtree turns a ReLU network into an exactly equivalent decision tree,
// and proves what the network can and cannot do.
//
// [Load] reads a model or a tree with its invariants. The [Policy] that it returns
// builds, verifies, reaches, lists regions and evaluates, and [Check] proves a
// finished tree again. The eqtree command makes these same calls, so a program gets
// the command's answers, refusals and warnings.
//
// Every call returns within a second of the end of its context. One step of exact
// arithmetic can take longer than that; it then finishes in the background, where it
// may call a Progress function once more.
//
// Results have the types of the packages that compute them: [eqtree/tree],
// [eqtree/verify] and [eqtree/verify/check]. To try a pruning strategy of your own,
// see [eqtree/tree/prune].
package eqtree

import (
	"errors"
	"log"
	"sync/atomic"

	"eqtree/internal/fault"
	"eqtree/invariants"
	"eqtree/network"
	"eqtree/tree"
)

// Options say what to load beside a model or a tree. The zero value adds nothing.
// Messages call a field by the command's flag of the same name.
type Options struct {
	Specs []string // the paths of invariant and VNN-LIB files
	Text  string   // the content of one more such file

	Box            string   // bounds on some inputs, "NAME=LO:HI,...", or on all in order, "LO:HI,..."
	Fix            string   // values of some inputs: "NAME=VALUE,..."
	Assume, Assert []string // conditions in the invariant language

	// Read supplies what a model file leaves out. A tree takes none of it.
	Read network.ReadOptions

	// Against is the path of the model or tree that other(...) means. A model is read as Read
	// says, but with AgainstNormalize for its statistics if that is set; "none" means none.
	Against, AgainstNormalize string
	// AgainstDomain gives a model the names and the domain of Against, if that is a tree.
	AgainstDomain bool

	// Warn is told what the command prints on standard error: each warning, and each
	// default that stood in for what the files left unsaid, after "assumed: ". That a tree is
	// simplified comes after "note: ".
	// If it is nil, these go to the standard logger.
	Warn func(message string)
	// OnFile, if set, is told of each file that was read. Content is nil unless
	// the file is one of Specs, which may be pipes.
	OnFile func(path string, content []byte)
}

func (o *Options) hasInvariants() bool {
	return len(o.Specs)+len(o.Assume)+len(o.Assert) > 0 || o.Text != "" || o.Box != "" || o.Fix != ""
}

func (o *Options) warn(message string) {
	if o.Warn == nil {
		log.Print("eqtree: ", message)
		return
	}
	o.Warn(message)
}

// A Policy is a network with its names, its domain and its asserts, and the tree
// that it came from, if any. It is safe for concurrent use.
type Policy struct {
	path    string
	model   *network.Model
	spec    *invariants.Spec
	tree    *tree.Tree
	against *Policy  // without a spec of its own that matters
	files   []string // that were read
	assumed []string
	warn    func(string)

	satisfiable atomic.Bool // Validate has passed
	enclosed    atomic.Pointer[Policy]
}

// Model returns the network, with what its file said about it. It must not be changed.
// For a simplified tree, the network is [tree.Tree.Network]: the tree itself.
func (p *Policy) Model() *network.Model { return p.model }

// Spec returns the names, the domain and the asserts. It must not be changed.
func (p *Policy) Spec() *invariants.Spec { return p.spec }

// Tree returns the tree that was loaded, or nil if that was a model.
func (p *Policy) Tree() *tree.Tree { return p.tree }

// Assumed returns the defaults that stood in for what the files and options left
// unsaid. Every result holds only if they are right.
func (p *Policy) Assumed() []string { return p.assumed }

// Close releases a tree's file. For a model it does nothing.
func (p *Policy) Close() error {
	var err error
	if p.against != nil {
		err = p.against.Close()
	}
	if p.tree != nil {
		err = errors.Join(err, p.tree.Close())
	}
	return err
}

// IsNoAnswer reports whether err is a time-out, an interrupt, a limit or an I/O
// failure, on which the command exits 3. Any other error means bad input.
func IsNoAnswer(err error) bool { return fault.IsNoAnswer(err) }

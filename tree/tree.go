// Package tree builds, reads and evaluates decision trees that are exactly
// equivalent to a network on a domain. It also reads simplified trees, which are not.
package tree

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"eqtree/internal/fault"
	"eqtree/internal/treefile"
	"eqtree/invariants"
	"eqtree/network"
)

// A Tree is an open tree file. Its nodes are read when they are visited, so it
// may be far larger than memory. It is safe for concurrent use.
type Tree struct {
	paths  sharedPaths
	name   string // for errors; empty for a tree in memory
	closer io.Closer
	spec   *invariants.Spec

	net    *network.Network
	leaves int64
	depth  int

	file  *treefile.File // of an exact tree
	small *smallTree     // or else this
}

// Open opens a tree file, which the caller must Close.
func Open(path string) (*Tree, error) {
	info, err := os.Stat(path)
	if err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is a folder or a pipe; a tree must be an ordinary file", path)
	}
	file, err := os.Open(path)
	if err == nil {
		info, err = file.Stat()
	}
	if err != nil {
		file.Close()
		return nil, fault.Unreadable(path, err)
	}
	t := &Tree{name: path, closer: file}
	if err := t.read(file, info.Size()); err != nil {
		file.Close()
		return nil, err
	}
	return t, nil
}

// FromBytes reads a tree from the content of its file, which must not change afterwards.
func FromBytes(data []byte) (*Tree, error) {
	t := &Tree{}
	if err := t.read(bytes.NewReader(data), int64(len(data))); err != nil {
		return nil, err
	}
	return t, nil
}

func (t *Tree) read(in io.ReaderAt, size int64) (err error) {
	if t.file, err = treefile.Open(in, size); errors.Is(err, treefile.ErrSimplified) {
		return t.named(t.readSimplified(in, size))
	} else if err != nil {
		return t.named(err)
	}
	t.net, t.leaves, t.depth = t.file.Network, t.file.Leaves, t.file.Depth
	t.spec, err = parseDomain(t.file.Header)
	return t.named(err)
}

func parseDomain(header *treefile.Header, sources ...invariants.Source) (*invariants.Spec, error) {
	net := header.Network
	spec, err := invariants.Parse(invariants.Options{
		Inputs: net.Inputs(), Outputs: net.Outputs(), Final: string(net.Final), Scale: net.Scale, Offset: net.Offset, Base: header.Domain,
	}, sources...)
	if err == nil && (spec.Actions != nil) != (net.Final == network.Argmax) {
		err = errors.New("it names actions, and the network has none")
	}
	if err != nil {
		return nil, fmt.Errorf("the tree's domain cannot be read; build it again, or upgrade eqtree: %w", err)
	}
	return spec, nil
}

func (t *Tree) named(err error) error {
	if err == nil || t.name == "" {
		return err
	}
	return fmt.Errorf("%s: %w", t.name, err)
}

// Close releases the file. No node may be visited afterwards.
func (t *Tree) Close() error {
	if t.closer == nil {
		return nil
	}
	return t.closer.Close()
}

// Network returns the network that the tree equals. It must not be changed.
//
// For a simplified tree that is the tree itself as a graph of choices, and not the
// network that it approximates. Its scores are 1 for its action, and 0 for the others.
func (t *Tree) Network() *network.Network { return t.net }

// Spec returns the tree's names and domain.
func (t *Tree) Spec() *invariants.Spec { return t.spec }

// Renamed returns the tree with the names and labels of a spec, and still on its own domain.
// It shares the tree's file, and needs no Close.
func (t *Tree) Renamed(names *invariants.Spec) (*Tree, error) {
	spec, err := parseDomain(&treefile.Header{Network: t.net, Domain: t.spec.Text}, invariants.Source{Name: "the new names", Data: []byte(names.Naming())})
	if err != nil {
		return nil, t.named(err)
	}
	return &Tree{name: t.name, spec: spec, net: t.net, leaves: t.leaves, depth: t.depth, file: t.file, small: t.small}, nil
}

// Assumed returns the defaults that stood in when the model was read.
func (t *Tree) Assumed() []string {
	if t.small != nil {
		return t.small.assumed
	}
	return t.file.Assumed
}

// Leaves returns the number of leaves. There is one rule fewer.
func (t *Tree) Leaves() int64 { return t.leaves }

// Depth returns the number of rules on the longest path.
func (t *Tree) Depth() int { return t.depth }

// FormatVersion returns the version of the file's format.
func (t *Tree) FormatVersion() int {
	if t.small != nil {
		return treefile.SimplifiedVersion
	}
	return t.file.Version
}

// ConfirmChecksums reads the whole file and reports any damage. Without it,
// damage shows when a node that it touches is visited.
func (t *Tree) ConfirmChecksums() error {
	if t.small != nil {
		return nil // it was read whole
	}
	return t.named(t.file.ConfirmChecksums(context.Background()))
}

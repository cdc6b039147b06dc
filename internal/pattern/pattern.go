// Package pattern holds activation patterns and derives the affine forms that
// a network has under one.
//
// Units are numbered from 0 through all hidden layers in order, those of slope
// 1 included.
package pattern

import (
	"sort"

	"eqtree/network"
)

// Signs has one bit per unit: set where it passes z on, clear where it applies
// its slope.
type Signs []uint64

// New returns a pattern for the given number of units, all clear.
func New(units int) Signs { return make(Signs, (units+63)/64) }

// Active reports whether the unit's bit is set.
func (s Signs) Active(unit int) bool { return s[unit>>6]>>(unit&63)&1 != 0 }

// Flip inverts the unit's bit.
func (s Signs) Flip(unit int) { s[unit>>6] ^= 1 << (unit & 63) }

// Set sets or clears the unit's bit.
func (s Signs) Set(unit int, active bool) {
	var bit uint64
	if active {
		bit = 1
	}
	s[unit>>6] = s[unit>>6]&^(1<<(unit&63)) | bit<<(unit&63)
}

// Numbering holds the number of each layer's first unit. The entry for the last
// layer, which has no units, is the total.
type Numbering []int

// Number numbers the units of net.
func Number(net *network.Network) Numbering {
	first := make(Numbering, len(net.Layers))
	for k := 1; k < len(first); k++ {
		first[k] = first[k-1] + net.Layers[k-1].Out
	}
	return first
}

// Units returns the number of units.
func (n Numbering) Units() int { return n[len(n)-1] }

// Locate returns the unit's layer and its index there.
func (n Numbering) Locate(unit int) (layer, index int) {
	layer = sort.SearchInts(n, unit+1) - 1
	return layer, unit - n[layer]
}

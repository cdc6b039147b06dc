// Package pattern holds activation patterns and derives the affine forms that
// a network has under one.
//
// Units are numbered from 0 through all hidden layers in order, those of slope
// 1 included.
package pattern

import "eqtree/network"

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

// Run returns the signs of 1 to 64 units from start on.
func (s Signs) Run(start, count int) uint64 {
	w, shift := start/64, uint(start%64)
	word := s[w] >> shift
	if w+1 < len(s) {
		word |= s[w+1] << (64 - shift)
	}
	return word & (1<<uint(count) - 1)
}

// SetRun copies the low n bits, at most 64, to the units from first on.
func (s Signs) SetRun(first, n int, bits uint64) {
	mask, shift := uint64(1)<<uint(n)-1, uint(first&63)
	bits &= mask
	s[first>>6] = s[first>>6]&^(mask<<shift) | bits<<shift
	if spill := mask >> (64 - shift); spill != 0 {
		s[first>>6+1] = s[first>>6+1]&^spill | bits>>(64-shift)
	}
}

// AgreeBelow reports whether two patterns are equal in the units below limit.
func (s Signs) AgreeBelow(t Signs, limit int) bool {
	for w := 0; w*64 < limit; w++ {
		if (s[w]^t[w])&(1<<uint(limit-w*64)-1) != 0 {
			return false
		}
	}
	return true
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
	for layer+1 < len(n) && n[layer+1] <= unit {
		layer++
	}
	return layer, unit - n[layer]
}

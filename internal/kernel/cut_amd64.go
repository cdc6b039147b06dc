//go:build !purego

package kernel

// setLanes lists, for each mask of four bits, the places of those that are set.
var setLanes = func() (table [1 << Lanes][Lanes]uint32) {
	for mask := range table {
		count := 0
		for lane := range uint32(Lanes) {
			if mask>>lane&1 != 0 {
				table[mask][count] = lane
				count++
			}
		}
	}
	return table
}()

//go:noescape
func partition8(c *Cutter, offsets *int32, facets *uint64, count int, sides *Sides) bool

//go:noescape
func partition12(c *Cutter, offsets *int32, facets *uint64, count int, sides *Sides) bool

// findEdgesAVX2 returns -1 if edges may not hold them all.
//
//go:noescape
func findEdgesAVX2(sides *Sides, edges []uint32) int

//go:noescape
func cross8(c *Cutter, sides *Sides, bit uint64, first int) int

//go:noescape
func cross12(c *Cutter, sides *Sides, bit uint64, first int) int

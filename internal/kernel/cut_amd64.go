//go:build !purego

package kernel

// setBits lists, for each byte, the places of the bits that are set.
var setBits = func() (table [256][8]uint8) {
	for mask := range table {
		count := 0
		for place := range uint8(8) {
			if mask>>place&1 != 0 {
				table[mask][count] = place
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

// findEdgesAVX2 returns the number of edges, or -1 if they may not fit.
func findEdgesAVX2(sides *Sides, edges []uint32) int { return listEdges(sides, edges, &setBits) }

//go:noescape
func listEdges(sides *Sides, edges []uint32, places *[256][8]uint8) int

//go:noescape
func cross8(c *Cutter, sides *Sides, bit uint64, first int) int

//go:noescape
func cross12(c *Cutter, sides *Sides, bit uint64, first int) int
